import { describe, expect, test } from "vitest";
import { call, report } from "../support/model.ts";
import { sandboxed } from "../support/sandbox.ts";
import { FAULTY, FAULTY_LINE, FINDING, FIXED_LINE, tillFiles } from "../support/till.ts";
import { startReview } from "./support.ts";

const script = (body) =>
  `import assert from "node:assert";\nimport fs from "node:fs";\nimport { split, sum } from "./src/money.js";\n${body}\n`;
const PROOF = {
  path: "refund.js",
  test: script("assert.equal(sum(split(-1000, 3)), -1000);"),
  command: "node refund.js",
  fix: [{ path: "src/money.js", old: FAULTY_LINE, new: FIXED_LINE }],
};

const start = (attempt, base = {}) =>
  startReview({ ...tillFiles, ...base }, FAULTY, {
    reviewer: () => report(FINDING),
    reproducer: () => call("reproduce", attempt),
  });

test("no code runs without --reproduce", async () => {
  const { asked, findings } = await (await start(PROOF)).review();
  expect([asked.map(({ role }) => role), findings[0].standing]).toEqual([["reviewer", "verifier"], "confirmed"]);
});

describe.skipIf(!sandboxed)("with --reproduce", () => {
  test("a test that fails, and passes with the fix, is shown, and is paid for once", async () => {
    const { repo, review } = await start(PROOF);
    const { findings } = await review("--reproduce");
    expect(findings).toMatchObject([
      { standing: "reproduced", reproduction: { test: PROOF.test, output: expect.stringContaining("-1002") } },
    ]);
    expect(await review("--reproduce")).toMatchObject({ asked: [], findings });
    expect([repo.git("status", "--porcelain"), repo.git("worktree", "list").includes("\n")]).toEqual(["", false]);
  });

  test.each([
    ["passes anyway", { test: script("") }, "shows no fault"],
    ["fails anyway", { test: script("assert.fail();") }, "fails with the fix too"],
    [
      "fails only once",
      {
        test: script(
          'const mark = process.env.HOME + "/ran"; if (!fs.existsSync(mark)) { fs.mkdirSync(mark); assert.fail(); }',
        ),
      },
      "every time",
    ],
    [
      "is mended by its own fix",
      { test: script("assert.fail();"), fix: [{ path: "refund.js", old: "assert.fail();", new: "" }] },
      "only existing source",
    ],
    ["replaces a file", { path: "src/money.js" }, "exists already"],
    ["lies outside", { path: "../refund.js" }, "outside"],
  ])("a test that %s proves nothing, and the finding stands", async (_name, change, why) => {
    const { findings, exitCode, asked } = await (await start({ ...PROOF, ...change })).review("--reproduce");
    expect([exitCode, findings]).toMatchObject([1, [{ standing: "confirmed", notReproduced: expect.any(String) }]]);
    expect(asked[3].last).toContain(why);
    expect(asked).toHaveLength(5);
  });

  test("a failed set-up is named, and costs no request", async () => {
    const { findings, asked } = await (await start(PROOF, { ".github/pullproof.yml": "setup: exit 7\n" })).review(
      "--reproduce",
    );
    expect([findings[0].notReproduced, asked.length]).toEqual([expect.stringContaining("exited 7"), 2]);
  });
});
