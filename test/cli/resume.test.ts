import { existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { call, report, turns } from "../support/model.ts";
import { createRepo, emptied, scriptedModel, tempDir } from "../support/repo.ts";
import * as till from "../support/till.ts";

const never = () => new Promise(() => {});
const until = (holds) => vi.waitUntil(holds, { timeout: 60_000 });
/** A reply that uses this many tokens. */
const costing = (tokens, reply) => ({ ...reply, usage: { prompt_tokens: 10_000, completion_tokens: tokens - 10_000 } });

async function setUp(script = {}, config = "") {
  const repo = createRepo({ ...till.tillFiles, ".github/pullproof.yml": `checks: node --test\n${config}` });
  const model = await scriptedModel({ ...till.smoothScript(), ...script });
  const TMPDIR = tempDir();
  const pullproof = (...args) => repo.pullproof(args, { ...model.env, TMPDIR });
  const run = (...flags) => pullproof("run", "Split an amount", "--no-sandbox", ...flags);
  const runs = async () => JSON.parse((await pullproof("runs", "--format=json")).stdout);
  return { repo, model, pullproof, run, runs, TMPDIR };
}

test("a killed run has saved its spend, and the same command goes on from its last phase", async () => {
  const read = costing(20_000, call("read", { path: "src/money.js" }));
  const { model, pullproof, run, runs, TMPDIR } = await setUp({
    builder: ({ turn }) => (turn < 2 ? read : never()),
  });
  const child = run();
  await until(() => model.asked("builder").length === 3);
  expect(await run()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(`${child.pid} is running`) });
  child.kill("SIGKILL");
  await child;
  const killed = { phase: "build", outcome: "interrupted", spend: { requests: 2, unpricedTokens: 40_000 } };
  expect(await runs()).toMatchObject([{ outcome: "interrupted", phases: [{ outcome: "passed" }, killed] }]);

  Object.assign(model.script, till.smoothScript());
  expect(await run()).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/has spent 4\d,\d+ tokens/) });
  expect(model.asked("planner")).toHaveLength(1);
  expect((await pullproof("runs")).stdout).toMatch(
    /Split an amount: passed.*plan +passed.*build +interrupted +[\d.]+ s {2}2 requests, 40,000.*build +passed.*review +passed/s,
  );
  await emptied(TMPDIR);
});

test("a build that is killed keeps its finished tasks", async () => {
  const [task] = till.PLAN.tasks;
  const notes = { id: "T2", text: "Describe it", files: ["NOTES.md"], after: ["T1"] };
  const isSecond = ({ prompt }) => prompt.includes("Build only task T2");
  const { repo, model, run } = await setUp({
    planner: () => call("plan", { ...till.PLAN, tasks: [task, notes] }),
    builder: (request) => (isSecond(request) ? never() : till.smoothScript().builder(request)),
  });
  const child = run();
  await until(() => model.asked("builder").some(isSecond));
  child.kill("SIGKILL");
  await child;

  const before = model.asked("builder").length;
  model.script.builder = turns([...till.writes({ "NOTES.md": "Use split().\n" }), till.finish()], till.finish());
  expect((await run()).exitCode).toBe(0);
  expect(model.asked("builder").slice(before).every(isSecond)).toBe(true);
  expect(repo.git("diff", "--name-only", "main", "pullproof/split-an-amount").split("\n")).toEqual([
    "NOTES.md",
    ...task.files,
  ]);
});

test("a run that stopped retries only what failed, on the same branch", async () => {
  const { repo, model, run } = await setUp({ reviewer: () => ({ status: 400 }) });
  expect((await run()).exitCode).toBe(3);
  repo.git("switch", "pullproof/split-an-amount");
  expect(await run("--base=main")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("is checked out") });
  repo.git("switch", "main");

  model.script.reviewer = () => report();
  const before = model.requests.length;
  expect((await run()).exitCode).toBe(0);
  expect(model.requests.slice(before).map(({ role }) => role)).toEqual(["reviewer"]);
  expect(repo.git("branch", "--format=%(refname:short)")).toBe("main\npullproof/split-an-amount");
});

test("a run's budget holds across its restarts, and --fresh starts over", async () => {
  const { model, run } = await setUp(
    { planner: () => costing(990_000, call("plan", till.PLAN)) },
    "budget:\n  issueTokens: 1000000\n",
  );
  const spent = { exitCode: 3, stdout: expect.stringContaining("budget for this change is spent") };
  expect([await run(), await run()]).toMatchObject([spent, spent]);
  expect(model.requests).toHaveLength(1);
  await run("--fresh");
  expect(model.requests).toHaveLength(2);
});

test("the day's budget holds across reviews and runs, and counts those under way", async () => {
  let answer;
  const held = new Promise((resolve) => {
    answer = resolve;
  });
  const { repo, model, pullproof, run } = await setUp({ reviewer: () => held }, "budget:\n  dailyTokens: 100000\n");
  repo.write(till.SOUND);
  const refused = { exitCode: 3, stderr: expect.stringContaining("budget.dailyTokens") };
  const first = pullproof("review");
  await until(() => model.requests.length === 1);
  expect(await pullproof("review")).toMatchObject(refused);
  answer(costing(99_000, report()));
  expect((await first).exitCode).toBe(0);
  expect(await pullproof("review", "--fresh")).toMatchObject(refused);
  expect(await run()).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("Today's budget has no room") });
  expect(model.requests).toHaveLength(1);
});

test("the transcript has both sides, masked", async () => {
  const { run, runs } = await setUp(
    { planner: turns(call("search", { pattern: "x\nACME-123456" }), { status: 400, message: "Too long" }) },
    "mask: ^ACME-\\d+\n",
  );
  await run();
  const transcript = readFileSync((await runs())[0].transcript, "utf8");
  expect(transcript).toMatch(/Split an amount.*from compatible\/scripted\nsearch:.*\[masked secret\].*Too long/s);
  expect(transcript).not.toContain("ACME-123456");
});

test("month-old runs and records are pruned, and a damaged run stops nothing", async () => {
  const { repo, run, runs } = await setUp();
  await run("--plan-only");
  const [{ id, transcript }] = await runs();
  const longAgo = new Date(Date.now() - 31 * 86_400_000);
  const file = `.git/pullproof/runs/${id}/run.json`;
  writeFileSync(repo.path(file), repo.read(file).replace(/\d{4}-\d\d-\d\dT[^"]+/g, longAgo.toISOString()));
  repo.write({ ".git/pullproof/records/old.json": "{}", ".git/pullproof/runs/damaged/run.json": "{" });
  utimesSync(repo.path(".git/pullproof/records/old.json"), longAgo, longAgo);

  expect(await run("--plan-only", "--fresh")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("damaged"),
  });
  expect(await runs()).toHaveLength(1);
  expect([transcript, repo.path(".git/pullproof/records/old.json")].filter(existsSync)).toEqual([]);
});
