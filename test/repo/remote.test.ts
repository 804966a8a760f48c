import { expect, test } from "vitest";
import { hasObject, mergeCommits } from "../../src/repo/commits.ts";
import { deepenToMerge, packBuild, pushBuild, withClone } from "../../src/repo/remote.ts";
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
  ["a merge", merged, {}, /unrelated histories|not on the base branch/],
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

test.each([
  ["wound back", ({ base }) => `+${base}~1:refs/heads/work`],
  ["deleted", () => ":refs/heads/work"],
])("a branch that a person has %s is left so", async (_name, refspec) => {
  const repo = createRepo({ "a.js": "0" });
  const record = { base: repo.commit({ "a.js": "1" }), head: repo.commit({ "a.js": "2" }), paths: ["a.js"] };
  const url = tempDir();
  repo.git("clone", "--bare", ".", url);
  repo.git("push", url, `${record.base}:refs/heads/work`);
  repo.git("push", url, refspec(record));
  const before = repo.git("ls-remote", url);
  const pushing = pushBuild(
    { url, token: "unused" },
    { branch: "work", exists: true },
    record,
    await packBuild(repo, record),
  );
  await expect(pushing).rejects.toThrow("git push failed");
  expect(repo.git("ls-remote", url)).toBe(before);
});

test.each([
  ["of the base branch is pushed, without the base's own changes listed", "main", {}, undefined],
  ["of another branch is refused", "side", {}, "not on the base branch"],
  ["with a change of its own is refused", "main", { "extra.js": "1" }, "changes extra.js"],
  ["that drops a change of the base's is refused", "main", { [WORKFLOW]: null }, `changes ${WORKFLOW}`],
])("a merge %s", async (_name, other, slipped, refusal) => {
  const repo = createRepo({ "a.js": "1" });
  const baseTip = repo.commit({ [WORKFLOW]: "on: push" });
  repo.git("switch", "-c", "side");
  repo.commit({ "side.js": "1" });
  repo.git("switch", "-c", "work", repo.base);
  const base = repo.commit({ "a.js": "2" });
  const url = tempDir();
  repo.git("clone", "--bare", ".", url);
  repo.git("merge", "--no-commit", other);
  const record = { base, head: repo.commit(slipped), paths: [] };

  const target = { branch: "work", exists: true, baseTip };
  const pushing = pushBuild({ url, token: "unused" }, target, record, await packBuild(repo, record));
  await (refusal ? expect(pushing).rejects.toThrow(refusal) : pushing);
  expect(repo.git("ls-remote", url, "work")).toContain(refusal ? base : record.head);
});

test.each([
  ["holds its base needs no more history", false],
  ["lacks its base gets the history to merge it", true],
])("a head that %s", async (_name, hasMoved) => {
  const origin = createRepo();
  const [, fork, head] = [origin.commit(), origin.commit(), origin.commit({ "a.js": "1" })];
  origin.git("switch", "--create", "other", fork);
  const base = hasMoved ? [1, 2, 3].map((n) => origin.commit({ "b.js": `${n}` })).at(-1) : fork;
  const remote = { url: `file://${origin.dir}`, token: "unused" };
  await withClone(remote, { commits: [base, head], depth: 2 }, async (repo) => {
    await deepenToMerge(repo, remote, base, head);
    expect((await mergeCommits(repo, base, head)) !== head).toBe(hasMoved);
    expect(await hasObject(repo, origin.base)).toBe(hasMoved);
  });
});
