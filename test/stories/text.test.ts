import { expect, test } from "vitest";
import { call, report, turns } from "../support/model.ts";
import { sandboxed } from "../support/sandbox.ts";
import { FAULTY, FINDING, finish, PLAN, writes } from "../support/till.ts";
import { lastJob, oneStep, startWorld } from "../support/world.ts";

const MARKER = "<!-- pullproof:finding:gate:abc -->";
const UNRULY = `Fixes #1 @everyone <img src=x> ![a](https://a.test/a.png) ${MARKER} [skip ci] ##[error]x\n::error::forged`;
const finding = { ...FINDING, title: UNRULY, body: UNRULY };

const ACTED_ON = /@everyone|#1\b|https:\/\/a\.test|\[skip ci/;
const COMMANDS = /^\s*::error::forged|##\[/m;

function expectText(markdown) {
  expect(markdown).toContain("everyone");
  expect(markdown).not.toMatch(ACTED_ON);
  expect(markdown).not.toMatch(/(?<!\\)(<img|\[a\]|<!-- pullproof:finding:gate:abc)/);
}

test.skipIf(!sandboxed)("a model's words stay text in every comment, title, commit, check and log", async () => {
  const script = {
    planner: () => call("plan", { ...PLAN, title: UNRULY, summary: `${UNRULY} and so on`, risks: [UNRULY] }),
    builder: turns([...writes(FAULTY), finish(UNRULY, UNRULY)], finish(UNRULY, UNRULY)),
    reviewer: () => report(finding),
  };
  const world = await startWorld({ script, config: { build: { repairs: 0 } } });
  const { github } = world;
  const bystander = await world.maintainer.openIssue({ title: "Unrelated" });
  const issue = await world.labelIssue();
  const { title, body, head, threads } = world.pull();
  const { output } = github.checkRuns(head).findLast(({ app }) => app === "pullproof");
  for (const markdown of [world.status(issue), world.summary(), body, threads[0].body, output.summary])
    expectText(markdown);

  await world.after(world.maintainer.reply(world.pull().number, threads[0].id, `/pullproof dismiss ${UNRULY}`));
  await world.approve();
  expectText(world.summary());
  for (const text of [title, ...[head, world.pull().mergeSha].map(github.commitMessage)])
    expect(text).not.toMatch(ACTED_ON);
  expect([bystander, issue].map((number) => github.issue(number).state)).toEqual(["open", "closed"]);
  for (const { log } of github.runs().flatMap(({ jobs }) => jobs)) expect(log).not.toMatch(COMMANDS);
});

test("and in the job's summary and its annotations", async () => {
  const editWorkflow = (text) => text.replace("pull-requests: write", "pull-requests: read");
  const world = await oneStep({ editWorkflow, script: { reviewer: () => report(finding) } });
  await world.openPull({ files: FAULTY });
  const { log, summary } = lastJob(world);
  expectText(summary);
  expect(log).toMatch(/^::error .*file=src\/money.js,line=22/m);
  expect(log).not.toMatch(COMMANDS);
});
