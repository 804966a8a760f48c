import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { appClient, client, finishedRuns, scratchFolder, start, workflows } from "./harness.ts";

const outline = (runs) => runs.map(({ workflow, conclusion }) => `${workflow.replace(".yml", "")} ${conclusion}`);
const after = (name) => ({ on: { workflow_run: { workflows: [name], types: ["completed"] } } });

/** Calls `act` with the token of a job that waits for it. */
async function withJobToken(t, definitions, act) {
  const file = join(scratchFolder(t), "token");
  const run = `echo "$TOKEN" > '${file}'; while [ -s '${file}' ]; do sleep 0.02; done`;
  const holder = { on: "schedule", permissions: "write-all", steps: [{ run, env: { TOKEN: "${{ github.token }}" } }] };
  const world = await start(t, { files: workflows({ holder, ...definitions }) });
  await world.github.schedule();
  const token = await vi.waitFor(() => readFileSync(file, "utf8").match(/(.+)\n/)[1], 20_000);
  await act(client(world.github, token), world).finally(() => writeFileSync(file, ""));
  return { ...world, runs: (await finishedRuns(world.github)).slice(1) };
}

test("types, branches and paths choose the workflows", async (t) => {
  const files = workflows({
    labels: { on: { issues: { types: ["labeled"] } } },
    deploy: { on: { push: { branches: ["main"], "paths-ignore": ["**.md"] } } },
  });
  const { github, maintainer } = await start(t, { files });
  await maintainer.openIssue({ title: "Quiet" });
  await maintainer.push("topic", { "a.js": "" });
  await maintainer.push("main", { "docs/a.md": "" });
  expect(github.runs()).toEqual([]);
  await maintainer.label(1, "bug");
  await maintainer.push("main", { "a.js": "" });
  expect(outline(await finishedRuns(github))).toEqual(["labels success", "deploy success"]);
});

test("a fork's pull request runs its own copy, with no secrets and a read-only token", async (t) => {
  const ci = (word) => ({
    on: ["pull_request", "issue_comment"],
    permissions: { contents: "write" },
    steps: [{ run: `echo ${word} \${{ secrets.KEY }}` }],
  });
  const { github, outsider } = await start(t, { files: workflows({ ci: ci("ours") }), secrets: { KEY: "key" } });
  await outsider.push("patch", workflows({ ci: ci("theirs") }));
  await outsider.comment(await outsider.openPull({ branch: "patch", fork: true }), "Hello");
  expect((await finishedRuns(github)).flatMap(({ jobs }) => jobs)).toMatchObject([
    { log: "theirs\n", permissions: { contents: "read" } },
    { log: "ours ***\n", permissions: { contents: "write" } },
  ]);
});

test("a concurrency group keeps only the newest waiting run", async (t) => {
  const { github, maintainer } = await start(t, { files: workflows({ one: { on: "issues", concurrency: "group" } }) });
  for (const title of ["a", "b", "c"]) await maintainer.openIssue({ title });
  expect(outline(await finishedRuns(github))).toEqual(["one success", "one cancelled", "one success"]);
});

test("cancel-in-progress stops the running one", async (t) => {
  const concurrency = { group: "group", "cancel-in-progress": true };
  const one = { on: "issues", concurrency, steps: [{ run: "sleep ${{ github.event.issue.title }}" }] };
  const { github, maintainer } = await start(t, { files: workflows({ one }) });
  await maintainer.openIssue({ title: "100" });
  await vi.waitFor(() => expect(github.runs()[0].jobs).toHaveLength(1), 20_000);
  await maintainer.openIssue({ title: "0" });
  expect(outline(await finishedRuns(github))).toEqual(["one cancelled", "one success"]);
});

test("workflow_run goes three levels deep", async (t) => {
  const files = workflows({ a: { on: "schedule" }, b: after("a"), c: after("b"), d: after("c"), e: after("d") });
  const { github } = await start(t, { files });
  await github.schedule();
  expect(outline(await finishedRuns(github))).toEqual(["a success", "b success", "c success", "d success"]);
});

test("check suites start workflows, unless they are Actions' own", async (t) => {
  const { github } = await start(t, { files: workflows({ a: { on: "schedule" }, b: { on: "check_suite" } }) });
  await github.schedule();
  expect(outline(await finishedRuns(github))).toEqual(["a success"]);
  const api = await appClient(github);
  await api("POST ~/check-runs", { name: "gate", head_sha: github.head("main"), conclusion: "success" });
  expect(outline(await finishedRuns(github))).toEqual(["a success", "b success"]);
});

test("a job's token starts only dispatches, and those wake no workflow_run", async (t) => {
  const definitions = {
    deaf: { on: ["push", "status"] },
    work: { on: ["repository_dispatch", "workflow_dispatch"] },
    next: after("work"),
  };
  const { runs } = await withJobToken(t, definitions, async (api, { github }) => {
    const sha = github.head("main");
    await api("POST ~/git/refs", { ref: "refs/heads/topic", sha });
    await api(`POST ~/statuses/${sha}`, { state: "success" });
    await api("POST ~/dispatches", { event_type: "go" });
    const dispatch = (file, fields) => api(`POST ~/actions/workflows/${file}/dispatches`, { ref: "main", ...fields });
    expect((await dispatch("work.yml")).status).toBe(204);
    expect((await dispatch("work.yml", { return_run_details: true })).data.workflow_run_id).toBe(github.runs()[3].id);
    expect((await dispatch("work.yml", { inputs: { surprise: "1" } })).status).toBe(422);
    expect((await dispatch("deaf.yml")).status).toBe(422);
    expect((await dispatch("missing.yml")).status).toBe(404);
  });
  expect(outline(runs)).toEqual(["work success", "work success", "work success"]);
});

test("a job's pull request needs the setting, and its runs wait for a writer", async (t) => {
  const { github, maintainer, outsider, runs } = await withJobToken(
    t,
    { ci: { on: "pull_request" } },
    async (api, world) => {
      await world.colleague.push("topic", { "a.txt": "a\n" });
      for (const allowed of [false, true]) {
        world.github.settings.actionsMayOpenPulls = allowed;
        expect((await api("POST ~/pulls", { title: "Built", head: "topic", base: "main" })).status).toBe(
          allowed ? 201 : 403,
        );
      }
    },
  );
  expect(outline(runs)).toEqual(["ci action_required"]);
  expect(github.checkRuns(github.head("topic"))).toEqual([]);
  await expect(outsider.approveRuns(1)).rejects.toMatchObject({ status: 403 });
  await maintainer.approveRuns(1);
  await github.deliveriesAndRunsDone();
  expect(github.checkRuns(github.head("topic"))).toMatchObject([{ name: "job", conclusion: "success" }]);
});

test("the shipped workflows run with the shipped manifest", async (t) => {
  const root = new URL("../../../", import.meta.url);
  const read = (path) => readFileSync(new URL(path, root), "utf8");
  const names = readdirSync(new URL("templates", root)).filter((name) => /^pullproof-.*\.yml$/.test(name));
  const files = Object.fromEntries(names.map((name) => [`.github/workflows/${name}`, read(`templates/${name}`)]));
  const actionDir = scratchFolder(t);
  writeFileSync(join(actionDir, "action.yml"), read("action.yml").replace(/main: .*/, "main: main.js"));
  writeFileSync(join(actionDir, "main.js"), "");
  const { github, colleague } = await start(t, { files, actionDir });
  await colleague.push("topic", { "a.txt": "a\n" });
  await colleague.openPull({ branch: "topic" });
  const dispatch = { event_type: "pullproof-workflow", client_payload: { phase: "check", subject: 1, key: "abc" } };
  await (await appClient(github))("POST ~/dispatches", dispatch);
  const runs = await finishedRuns(github);
  expect(outline(runs).sort()).toEqual(names.map((name) => name.replace(".yml", " success")));
  const work = runs.find(({ title }) => title === "pullproof check 1 abc");
  expect(work.jobs.map(({ conclusion }) => conclusion)).toEqual(["skipped", "success", "success"]);
});
