import { symlinkSync } from "node:fs";
import { execaSync } from "execa";
import { describe, expect, test, vi } from "vitest";
import { call, report, turns } from "../support/model.ts";
import { createRepo, emptied, scriptedModel, tempDir } from "../support/repo.ts";
import { sandboxed } from "../support/sandbox.ts";
import * as till from "../support/till.ts";

const BRANCH = "pullproof/split-an-amount";
const CONFIG = "checks: node --test\nbuild:\n  repairs: 1\n";

async function setUp(script = {}, config = CONFIG) {
  const repo = createRepo({ ...till.tillFiles, ".github/pullproof.yml": config });
  const model = await scriptedModel({ ...till.smoothScript(), ...script });
  const run = (flags = ["--no-sandbox"], env = {}) =>
    repo.pullproof(["run", "Split an amount", ...flags], { ...model.env, ...env });
  const commits = () => Number(repo.git("rev-list", "--count", `main..${BRANCH}`));
  return { repo, model, run, commits };
}

/** Writes the next of `versions` in each build, and gives up on any check that fails. */
function builds(...versions) {
  let started = 0;
  return ({ turn }) => (turn === 0 ? [...till.writes(versions[started++]), till.finish()] : till.finish());
}

describe.skipIf(!sandboxed)("in the sandbox", () => {
  test("repairs a failed check and a finding, and leaves the user's work alone", async () => {
    const { repo, run, commits } = await setUp(till.bumpyScript(), "");
    repo.write({ "staged.txt": "1" });
    repo.git("add", "staged.txt");
    repo.write({ "src/money.js": "// half done" });
    const state = () => [repo.git("status", "--short", "-b"), repo.git("diff", "HEAD"), repo.git("worktree", "list")];
    const before = state();

    const { stdout, stderr, exitCode } = await run([]);
    expect(stderr).toMatch(/npm test exited 1.*A refund's shares do not add up/s);
    expect(stdout).toMatch(new RegExp(`^Ready to merge.*${BRANCH}$`, "s"));
    expect(stdout).toMatch(/✓ \w+: Given .*\n {2}✓ test\/split.test.js, ".*": fails on the base, passes on the head/);
    expect([exitCode, commits()]).toEqual([0, 2]);
    expect(repo.git("show", `${BRANCH}:src/money.js`)).toContain(till.FIXED_LINE);
    expect(state()).toEqual(before);
    expect((await repo.pullproof(["gate", `--head=${BRANCH}`])).exitCode).toBe(0);
  });
});

test("a builder that gives up on a red check stops the run, and the same command sends the work back", async () => {
  const { run, commits } = await setUp({ builder: builds(till.RED, till.SOUND) });
  expect(await run()).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("stuck") });
  expect([(await run()).exitCode, commits()]).toEqual([0, 2]);
});

test("work that the model left unfinished is kept, is never ready, and is finished by the next run", async () => {
  const { repo, model, run, commits } = await setUp({ builder: turns(till.writes(till.SOUND), { status: 400 }) });
  const stopped = await run();
  expect(stopped.stdout).toMatch(/^(?!Ready).*stuck.*answered 400/s);
  expect([stopped.exitCode, commits()]).toEqual([3, 1]);
  const gate = await repo.pullproof(["gate", `--head=${BRANCH}`]);
  expect(gate).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("left this unfinished") });

  model.script.builder = () => [...till.writes({ "README.md": "Use split().\n" }), till.finish()];
  expect([(await run()).exitCode, commits()]).toEqual([0, 2]);
  expect(model.asked("builder").at(-1).prompt).toContain("An earlier build stopped short");
});

test("a run tells the user what a pull request would need approved", async () => {
  const { run } = await setUp({ builder: builds({ "test/money.test.js": "" }) });
  expect((await run()).stdout).toMatch(/Read it before you merge.*tests edited.*task T1 may not be built/s);
});

test("a branch that is checked out meanwhile is not moved, and its build is not paid for twice", async () => {
  const { repo, model, run, commits } = await setUp({ builder: builds(till.FAULTY, till.SOUND) });
  const { builder } = model.script;
  model.script.builder = (request) => {
    if (request.prompt.includes("<review-findings>")) repo.git("switch", BRANCH);
    return builder(request);
  };
  const refused = { exitCode: 2, stderr: expect.stringContaining("is checked out") };
  expect([await run(), await run()]).toMatchObject([refused, refused]);
  expect([repo.git("status", "--short"), commits()]).toEqual(["", 1]);
  expect((await repo.pullproof(["runs"])).stdout).toContain("Split an amount: incomplete");
  repo.git("switch", "main");
  const built = model.asked("builder").length;
  expect([(await run()).exitCode, commits(), model.asked("builder").length]).toEqual([0, 2, built]);
});

test("a branch that was emptied is not called ready", async () => {
  const { repo, run } = await setUp({ builder: builds(till.RED) });
  await run();
  repo.git("branch", "--force", BRANCH, "main");
  expect(await run()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no longer holds") });
});

test("repairs stop at build.repairs", async () => {
  const versions = [1, 2, 3].map((number) => ({ ...till.FAULTY, "attempt.txt": `${number}` }));
  const { run, commits } = await setUp({ builder: builds(...versions), reviewer: () => report(till.FINDING) });
  const { stdout, exitCode } = await run();
  expect(stdout).toMatch(/^Blocked.*Stopped after 2 builds/s);
  expect([exitCode, commits()]).toEqual([1, 2]);
});

test.each([
  ["changes nothing", { builder: () => till.finish("None", "It is there already.") }, "It is there already."],
  ["loses its model", { builder: () => ({ status: 400 }) }, "The build failed."],
  ["has a question", { planner: () => call("plan", { ...till.PLAN, questions: ["Who pays?"] }) }, "Who pays?"],
])("a run that %s says so, and makes no branch", async (_name, script, message) => {
  const { repo, run } = await setUp(script);
  expect(await run()).toMatchObject({ exitCode: 3, stdout: expect.stringContaining(message) });
  expect(repo.git("branch")).toBe("* main");
});

test.each([
  [BRANCH, `${BRANCH}-2`],
  ["pullproof", "pullproof-split-an-amount"],
])("with a branch called %s, the work goes to %s", async (taken, made) => {
  const { repo, run } = await setUp();
  repo.git("branch", taken);
  expect((await run()).exitCode).toBe(0);
  expect([repo.git("rev-parse", taken), repo.git("rev-parse", `${made}^`)]).toEqual([repo.base, repo.base]);
});

test("without bubblewrap it refuses before spending, unless given --no-sandbox", async () => {
  const { model, run } = await setUp();
  const PATH = tempDir();
  symlinkSync(execaSync("sh", ["-c", "command -v git"]).stdout, `${PATH}/git`);
  expect(await run([], { PATH })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/bubblewrap is not installed.*--no-sandbox/),
  });
  expect(model.requests).toEqual([]);
  expect(await run(["--no-sandbox"], { PATH })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("with no sandbox"),
  });
});

test("Ctrl-C leaves no worktree and no temporary files", async () => {
  const { repo, model, run } = await setUp({ builder: () => new Promise(() => {}) });
  const TMPDIR = tempDir();
  const child = run(["--no-sandbox"], { TMPDIR });
  await vi.waitUntil(() => model.asked("builder").length > 0, { timeout: 60_000 });
  child.kill("SIGINT");
  expect((await child).exitCode).toBe(130);
  await emptied(TMPDIR);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});
