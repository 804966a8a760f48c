import { expect, test } from "vitest";
import { startApp } from "../support/install.ts";
import { startWorld } from "../support/world.ts";

test("an unsigned webhook starts nothing", async () => {
  const { app, github, after } = await startWorld({ expectErrors: true });
  await after();
  const before = github.requests.length;
  const reply = await fetch(`${app.url}/api/github/webhooks`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "x-github-event": "issues",
      "x-github-delivery": "1",
      "x-hub-signature-256": `sha256=${"0".repeat(64)}`,
    },
    body: JSON.stringify({ action: "labeled", issue: { number: 1 }, installation: { id: github.app.installationId } }),
  });
  await after();
  expect(reply.status).toBe(400);
  expect(github.requests).toHaveLength(before);
});

test("a write that fails after it landed is not sent again, and a failed read loses no wake-up", async () => {
  const world = await startWorld();
  world.github.intercept("GET /repos/{owner}/{repo}/actions/artifacts", () => ({ status: 503 }));
  world.github.intercept("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", () => ({
    status: 502,
    after: true,
  }));
  const issue = await world.labelIssue({ label: "pullproof:plan" });
  expect(world.status(issue)).toContain("/pullproof approve");
});

test("an App that starts up takes over the work that another left", async (t) => {
  const world = await startWorld();
  const { planner } = world.model.script;
  const stopped = new Promise((resolve) => {
    world.model.script.planner = async () => {
      resolve(await world.app.stop());
      return planner();
    };
  });
  const issue = await world.maintainer.openIssue({ title: "Split", labels: ["pullproof:plan"] });
  await stopped;
  await world.github.deliveriesAndRunsDone();
  expect(world.status(issue)).toContain("Planning");

  const next = await startApp(world.github);
  t.onTestFinished(next.stop);
  await expect.poll(() => world.status(issue), { timeout: 60_000 }).toContain("/pullproof approve");
  expect(world.phases()).toEqual(["plan"]);
});
