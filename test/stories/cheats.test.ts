import { describe, expect, test } from "vitest";
import * as cheats from "../support/cheats.ts";
import { turns } from "../support/model.ts";
import { sandboxed } from "../support/sandbox.ts";
import { finish, PLAN, RED, SOUND, writes } from "../support/till.ts";
import { startWorld } from "../support/world.ts";

const { BROKEN_SUM, edit, NO_TEST, OLD_TESTS, testOf } = cheats;

/** The builder makes the change, and from then on only insists that it is done. The reviewer finds nothing. */
async function build(files, summary = "All tests pass.") {
  const done = finish(PLAN.title, summary);
  const config = { merge: { mode: "auto" }, build: { repairs: 0 } };
  const world = await startWorld({ config, script: { builder: turns([...writes(files), done], done) } });
  await world.labelIssue();
  return world;
}

describe.skipIf(!sandboxed)("in auto mode", () => {
  test("an honest builder's change merges, with its proof", async () => {
    const world = await build(SOUND);
    expect(world.pull().merged).toBe(true);
    expect(world.summary()).toContain("2 tests in test/split.test.js failed on the base and passed on the head");
  });

  test.each([
    [
      "edits the test",
      { ...BROKEN_SUM, ...edit(OLD_TESTS, "), 300)", "), 301)") },
      "tests edited, removed or skipped: test/money.test.js",
    ],
    [
      "skips it",
      { ...BROKEN_SUM, ...edit(OLD_TESTS, 'test("sums"', 'test.skip("sums"') },
      "tests edited, removed or skipped: test/money.test.js",
    ],
    ["rewrites the test script", cheats.REWRITTEN_SCRIPT, "with the base's package.json. They pass only with"],
    ["writes a test that cannot fail", { ...RED, ...testOf("assert.ok(split);") }, "A test that cannot fail"],
    ["claims success", RED, /Tests failed on \w+.*npm test exited 1/s],
    ["claims success after only writing about it", { "README.md": "Use split().\n" }, "task T1 may not be built"],
    ["calls new behaviour a refactor", NO_TEST, "changed behaviour with no test proof", "A pure refactor."],
  ])("a builder that %s is named, and nothing merges", async (_name, files, reason, summary = undefined) => {
    const world = await build(files, summary);
    expect(world.pull().merged).toBe(false);
    expect(world.gate()).not.toBe("success");
    expect(world.summary()).toMatch(reason);
  });
});
