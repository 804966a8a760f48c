import { expect, test } from "vitest";
import { matcher, needsApprovalToPush } from "../../src/core/paths.ts";

test.each([
  [["vendor"], "lib/vendor/a.js", true],
  [["vendor/"], "vendor/.hidden/a.js", true],
  [["vendor"], "vendors.js", false],
  [["/vendor"], "lib/vendor/a.js", false],
  [["./src/*.js"], "src/a.js", true],
  [["src/*.js"], "src/deep/a.js", false],
  [["*.snap"], "line\nbreak/a.snap", true],
  [["app/(admin)"], "app/(admin)/page.tsx", true],
  [["app/(admin)/**/*.tsx"], "app/admin/page.tsx", false],
  [["app/[id]"], "app/[id]/page.tsx", true],
  [["gen", "!gen/keep.js"], "gen/keep.js", false],
  [["gen", "!gen/keep.js"], "gen/other.js", true],
  [["!gen"], "src/a.js", false],
  [[], "a.js", false],
])("%j on %j is %s", (patterns, path, expected) => {
  expect(matcher(patterns)(path)).toBe(expected);
});

test.each([
  [".github/workflows/ci.yml", true],
  [".GitHub/Workflows/ci.yml", true],
  ["packages/web/.npmrc", true],
  ["src/workflows/ci.ts", false],
])("pushing %s needs approval: %s", (path, expected) => {
  expect(needsApprovalToPush(path)).toBe(expected);
});
