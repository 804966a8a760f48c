import { describe, expect, test } from "vitest";
import { call, turns } from "../support/model.ts";
import { createRepo, scriptedModel } from "../support/repo.ts";
import * as till from "../support/till.ts";

const { PLAN } = till;
const [task] = PLAN.tasks;
const FILE = ".git/pullproof/plans/split-an-amount.yml";
const PLAN_ONLY = ["Split an amount", "--plan-only"];

async function setUp(script = {}, config = "checks: node --version\n") {
  const repo = createRepo({ ...till.tillFiles, ".github/pullproof.yml": config });
  const model = await scriptedModel({ ...till.smoothScript(), ...script });
  const env = { ...model.env, PULLPROOF_MODELS: "compatible/claude,compatible/gpt,compatible/gemini" };
  const run = (args = PLAN_ONLY) => repo.pullproof(["run", ...args, "--no-sandbox"], env);
  const asked = (role) => model.asked(role).map(({ body }) => body.model);
  return { repo, model, run, asked };
}

const touching = (file, changes = {}) => call("plan", { ...PLAN, tasks: [{ ...task, files: [file] }], ...changes });

test("a small task costs one request, changes nothing, and the edited plan is what gets built", async () => {
  const small = { title: PLAN.title, summary: PLAN.summary, tasks: [{ text: "Add split()", files: task.files }] };
  const { repo, model, run } = await setUp({ planner: () => call("plan", small) });
  expect(await run()).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(FILE) });
  expect(model.requests).toHaveLength(1);
  expect([repo.git("status", "--short", "--ignored"), repo.git("branch")]).toEqual(["", "* main"]);

  const edited = repo.read(FILE).replace("text: Add split()", "text: Add split(), in whole cents");
  repo.write({ [FILE]: edited });
  expect((await run()).stdout).toContain("split-an-amount-2.yml");
  expect(repo.read(FILE)).toBe(edited);

  expect((await run(["--plan", FILE])).exitCode).toBe(0);
  expect(model.asked("planner")).toHaveLength(1);
  expect(model.asked("builder")[0].prompt).toMatch(/Split an amount.*T1: Add split\(\), in whole cents/s);
});

test.each([
  [["--plan", "README.md"], /README.md:\d+: /],
  [["--plan", "none.yml"], /--plan cannot be read/],
  [["Split", "--plan", "README.md"], /not both/],
  [["Split", "--output", "README.md"], /README.md exists/],
  [["Split", "--output", "no/plan.yml"], /--output cannot be written/],
  [["Split", "--feedback", "Yes"], /--feedback is for a plan/],
])("run %j is a mistake, and costs nothing", async (args, message) => {
  const { model, run } = await setUp();
  expect(await run(args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect(model.requests).toEqual([]);
});

test("an invalid plan goes back with the reason, three times at most for each model", async () => {
  const cyclic = call("plan", { ...PLAN, tasks: [{ ...task, after: ["T1"] }] });
  const { model, run, asked } = await setUp({ planner: () => cyclic });
  expect(await run()).toMatchObject({ exitCode: 3, stdout: expect.stringContaining("T1 waits for itself") });
  expect(asked("planner")).toEqual(["claude", "gpt", "gemini"].flatMap((name) => [name, name, name]));

  model.script.planner = turns(cyclic, call("plan", PLAN));
  expect((await run()).exitCode).toBe(0);
  expect(model.requests.at(-1).last).toContain("T1 waits for itself");
});

test("questions wait for an answer, which is paid for once", async () => {
  const unsure = { title: "Split", summary: "Unclear.", questions: ["Who pays the odd cent?"] };
  const { model, run } = await setUp({
    planner: ({ prompt }) => call("plan", prompt.includes("The first person") ? PLAN : unsure),
  });
  const asking = { exitCode: 3, stdout: expect.stringMatching(/--feedback.*Who pays the odd cent/s) };
  expect([await run(), await run()]).toMatchObject([asking, asking]);
  const answered = [...PLAN_ONLY, "--feedback", "The first person"];
  expect([await run(answered), await run(answered)]).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].prompt).toMatch(/Who pays the odd cent.*The first person/s);
});

describe("scrutiny", () => {
  test.each([
    ["two tasks", call("plan", { ...PLAN, tasks: [task, { ...task, id: "T2" }] }), ["gpt"]],
    ["medium risk", touching("package.json"), ["gemini", "gpt"]],
    ["high risk", touching("src/auth.js"), 3],
  ])("%s brings critics of other families", async (_name, plan, critics) => {
    const { run, asked } = await setUp({ planner: () => plan });
    expect((await run()).exitCode).toBe(0);
    if (critics === 3) expect(asked("critic")).toHaveLength(3);
    else expect([asked("planner"), asked("critic").sort()]).toEqual([["claude"], critics]);
  });

  test("objections bring one revision, and a failed critic is named", async () => {
    const { repo, run, asked } = await setUp({
      planner: ({ prompt }) => touching("package.json", prompt.includes("Refunds") ? { summary: "With refunds." } : {}),
      critic: ({ prompt }) =>
        prompt.includes("callers") ? { status: 400 } : call("critique", { objections: ["Refunds are missed."] }),
    });
    const { stderr } = await run();
    expect(stderr).toMatch(/gpt \(completeness\): Refunds are missed.*\(breakage\): no critique.*400.*was revised/s);
    expect(repo.read(FILE)).toContain("With refunds.");
    expect(asked("planner")).toEqual(["claude", "claude"]);
  });

  test.each(["Tokens", "Cookies"])("at high risk a blind judge can pick %s from two designs", async (wanted) => {
    const { repo, model, run, asked } = await setUp({
      planner: ({ body }) => touching("src/auth.js", { summary: body.model === "claude" ? "Tokens." : "Cookies." }),
      judge: ({ prompt }) => call("choose", { choice: prompt.match(`<plan-(.)>\n${wanted}`)[1], reason: "Safer." }),
    });
    expect((await run()).stderr).toMatch(/gemini chose this design, blind: Safer.\s+Not chosen/);
    expect(repo.read(FILE)).toContain(`summary: ${wanted}.`);
    expect([asked("planner"), asked("judge")]).toEqual([["claude", "gpt"], ["gemini"]]);
    expect(model.asked("planner")[1].prompt).not.toContain("Tokens.");
    expect(JSON.stringify(model.asked("judge")[0].body.messages)).not.toMatch(/claude|gpt/);
    expect(asked("critic")).not.toContain(wanted === "Tokens" ? "claude" : "gpt");
  });
});

test("a red base is reported with nothing spent, unless mending it is the task", async () => {
  const { model, run } = await setUp({}, "checks: echo 3 is not 4; exit 1\n");
  expect(await run(["Fix the link to the tests page"])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(/already fail.*Fix the failing checks/),
    stderr: expect.stringMatching(/^ {2}3 is not 4$/m),
  });
  expect(model.requests).toEqual([]);
  expect((await run(["Fix the failing tests", "--plan-only"])).exitCode).toBe(0);
  expect(model.requests[0].prompt).toMatch(/<failing-now>.*\n3 is not 4/s);
});

test("the planner gets a file's history when it first reads the file", async () => {
  const read = call("read", { path: "src/money.js" });
  const { repo, model, run } = await setUp({ planner: turns(read, read, call("plan", PLAN)) });
  repo.write({ "src/money.js": "// cents" });
  repo.git("commit", "--all", "--message=Count cents\n\nRejected: floats, which drift");
  await run();
  expect(model.requests.map(({ last }) => last.includes("Rejected: floats, which drift"))).toEqual([
    false,
    true,
    false,
  ]);
});
