import { expect, test } from "vitest";
import { report } from "../support/model.ts";
import { createRepo, scriptedModel, tempDir } from "../support/repo.ts";

const CHECK = ["--check", "--no-sandbox"];

async function setUp(changes = { "feature.js": "1\n" }) {
  const repo = createRepo({ ".github/pullproof.yml": "checks: test ! -e broken" });
  repo.git("switch", "-c", "topic");
  repo.commit(changes);
  const model = await scriptedModel({ reviewer: () => report() });
  async function gate(...flags) {
    const { stdout, exitCode } = await repo.pullproof(["gate", "--format=json", ...flags]);
    const { tests, base, review } = JSON.parse(stdout).conditions;
    return { exitCode, tests: tests.state, base: base.state, review: review.state };
  }
  return { repo, gate, review: (...flags) => repo.pullproof(["review", ...flags], model.env) };
}

test("it names the missing evidence, passes with it, and waits again after a new commit", async () => {
  const { repo, gate, review } = await setUp();
  expect(await repo.pullproof(["gate", "--base=main"])).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(/Add --check.*pullproof review --base main --head HEAD/s),
  });
  await review();
  expect(await gate(...CHECK)).toMatchObject({ exitCode: 0 });
  repo.commit({ "feature.js": "2\n" });
  expect(await gate()).toMatchObject({ exitCode: 3, tests: "wait", review: "wait" });
});

test("the base's checks judge a change that brings its own", async () => {
  const { gate } = await setUp({ broken: "", ".github/pullproof.yml": "checks: exit 0" });
  expect(await gate(...CHECK)).toMatchObject({ exitCode: 1, tests: "fail" });
});

test("a failed check's output is shown, apart from the result", async () => {
  const repo = createRepo({ ".github/pullproof.yml": "checks: cat reason; exit 1", reason: "Out of cheese\n" });
  const { stdout, stderr } = await repo.pullproof(["gate", "--format=json", ...CHECK]);
  expect([JSON.parse(stdout).state, stderr]).toEqual(["fail", expect.stringContaining("Out of cheese")]);
});

test("a moved base is tested as merged", async () => {
  const { repo, gate } = await setUp();
  repo.git("switch", "main");
  repo.commit({ broken: "" });
  expect(await gate("--head=topic", ...CHECK)).toMatchObject({ exitCode: 1, tests: "pass", base: "fail" });
});

test("a rules-only review, and records made under another config, are no evidence", async () => {
  const { repo, gate, review } = await setUp({ broken: "" });
  const lax = `${tempDir()}/lax.yml`;
  repo.write({ [lax]: "checks: exit 0\nreview:\n  ignore: broken" });
  await review("--no-models");
  await review(`--config=${lax}`);
  expect(await gate(`--config=${lax}`, ...CHECK)).toMatchObject({ exitCode: 0 });
  expect(await gate()).toMatchObject({ exitCode: 3, tests: "wait", review: "wait" });
});
