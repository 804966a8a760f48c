import { expect, test } from "vitest";
import { packBuild, pushBuild } from "../../src/repo/remote.ts";
import { createRepo, tempDir } from "../support/repo.ts";

const WORKFLOW = ".github/workflows/ci.yml";

async function setUp(build = () => {}) {
  const repo = createRepo({ "a.js": "1" });
  const url = tempDir();
  repo.git("clone", "--bare", ".", url);
  build(repo);
  const record = { base: repo.base, head: repo.commit({ "a.js": "2" }), paths: ["a.js"] };
  const bundle = await packBuild(repo, record);
  return {
    repo,
    url,
    record,
    push: (changes) =>
      pushBuild({ url, token: "unused" }, { branch: "work", exists: false }, { ...record, ...changes }, bundle),
    pushed: () => repo.git("ls-remote", url, "work").split("\t")[0],
  };
}

test("a bundle that matches its record is pushed, and a second push is harmless", async () => {
  const { record, push, pushed } = await setUp();
  await push();
  await push();
  expect(pushed()).toBe(record.head);
});

const undone = (repo) => [repo.commit({ [WORKFLOW]: "on: push" }), repo.commit({ [WORKFLOW]: null })];

function merged(repo) {
  repo.git("switch", "--orphan", "side");
  repo.commit();
  repo.git("switch", "main");
  repo.git("merge", "--allow-unrelated-histories", "--no-edit", "side");
}

test.each([
  ["another head", undefined, { head: "a".repeat(40) }, "does not hold the recorded commit"],
  ["an unlisted path", (repo) => repo.write({ [WORKFLOW]: "on: push" }), {}, `changes ${WORKFLOW}`],
  ["an unlisted change that is undone", undone, {}, `changes ${WORKFLOW}`],
  ["a merge", merged, {}, "merges a commit that is not on the base branch"],
])("a bundle with %s is refused", async (_name, build, changes, message) => {
  const { push, pushed } = await setUp(build);
  await expect(push(changes)).rejects.toThrow(message);
  expect(pushed()).toBe("");
});

test("a person's push to the branch is never overwritten", async () => {
  const { repo, url, push, pushed } = await setUp();
  repo.git("switch", "--detach", repo.base);
  const theirs = repo.commit({ "b.js": "1" });
  repo.git("push", url, "HEAD:refs/heads/work");
  await expect(push()).rejects.toThrow("git push failed");
  expect(pushed()).toBe(theirs);
});
