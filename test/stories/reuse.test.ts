import { expect, test } from "vitest";
import { report } from "../support/model.ts";
import { FAULTY, FAULTY_LINE, FINDING, ISSUE } from "../support/till.ts";
import { oneStep, startWorld } from "../support/world.ts";

const config = { merge: { ci: ["tests"] } };
const start = (way) => (way === "one-step" ? oneStep() : startWorld({ way, config }));

/** What reviewers were shown while `action` ran. */
async function shownDuring({ model }, action) {
  const before = model.asked("reviewer").length;
  await action();
  const prompts = model.asked("reviewer").map(({ prompt }) => prompt);
  return prompts.slice(before).join("\n");
}

test.each(["one-step", "app", "workflows"])("%s: only new code is reviewed, and open findings stay", async (way) => {
  const world = await start(way);
  const issue = await world.maintainer.openIssue(ISSUE);
  const opened = await shownDuring(world, () => world.openPull({ files: FAULTY, body: `Closes #${issue}` }));
  expect(opened).toContain(ISSUE.body);

  const nit = { ...FINDING, category: "docs", severity: "warning", title: "A fresh nit" };
  world.model.script.reviewer = ({ prompt }) => (prompt.includes(`+${FAULTY_LINE}`) ? report(nit) : report());
  const pushed = await shownDuring(world, () => world.push({ "src/tax.js": "export const rate = 20;\n" }));
  expect(pushed).toContain("+export const rate = 20;");
  expect(pushed).not.toContain(`+${FAULTY_LINE}`);

  // A rebase that also changes one file.
  await world.maintainer.push("main", { "README.md": "Moved on.\n" });
  const files = { ...FAULTY, "src/tax.js": "export const rate = 21;\n" };
  const rebased = await shownDuring(world, () => world.push(files, { force: true, from: "main" }));
  expect(rebased).toContain("+export const rate = 21;");
  expect(rebased).not.toContain(`+${FAULTY_LINE}`);

  expect(world.summary()).toMatch(new RegExp(`${FINDING.title}.*1 reviewed, 2 reused`, "s"));
  expect(world.summary()).not.toContain(nit.title);
  expect(world.pull().threads).toHaveLength(1);
});

test("a retry after a partial review pays only for the part that failed", async () => {
  const world = await start("app");
  const { script } = world.model;
  const { verifier } = script;
  script.verifier = () => ({ status: 401 });
  await world.openPull({ files: FAULTY });
  expect(world.summary()).toContain("The review is incomplete");

  script.verifier = verifier;
  expect(await shownDuring(world, () => world.say("/pullproof retry"))).toBe("");
  expect(world.summary()).toContain("1 blocking finding");
});
