import { expect, test } from "vitest";
import { changedPaths, snapshotWorkingTree } from "../../src/repo/commits.ts";
import { createRepo } from "../support/repo.ts";

test("a working tree can be read in a repository that has no index", async () => {
  const repo = createRepo({ "a.js": "1", "b.js": "1" });
  repo.write({ ".git/index": null, "b.js": "2" });
  expect(await changedPaths(repo, repo.base, await snapshotWorkingTree(repo, repo.base))).toEqual(["b.js"]);
});
