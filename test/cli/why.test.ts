import { execaSync } from "execa";
import { expect, test } from "vitest";
import { recall } from "../../src/repo/memory.ts";
import { createRepo, tempDir } from "../support/repo.ts";

function remember(repo, file, message, daysAgo = 0) {
  repo.write({ [file]: message });
  repo.git("add", "--all");
  const date = new Date(Date.now() - daysAgo * 86_400_000).toISOString();
  const identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"];
  execaSync("git", [...identity, "commit", "--cleanup=verbatim", "--message", message], {
    cwd: repo.dir,
    env: { GIT_COMMITTER_DATE: date, GIT_CONFIG_GLOBAL: "/dev/null" },
  });
}

test.each([
  ["at the end", "Split\n\nWhy: cents were lost\nLesson: floor first"],
  [
    "in GitHub's squash",
    "Split (#3)\r\n\r\n* One\r\n\r\nWhy: cents were\r\nlost\r\n\r\n* Two\r\n\r\nLesson: floor first\r\nCo-authored-by: x",
  ],
  [
    "in git's squash",
    "Squashed\n\n    One\n\n    Why: cents\n      were lost\n\n    Lesson: floor first\n\ncommit abc\n    Why: cents were lost",
  ],
])("trailers %s are recalled for their files alone", async (_name, message) => {
  const repo = createRepo();
  remember(repo, "src/é [1].js", message);
  remember(repo, "src-old/other.js", "Other\n\nWhy: unrelated");
  for (const path of ["src/é [1].js", "src"])
    expect(await recall(repo, "HEAD", [path])).toMatch(/^\w{12} Why: cents were lost\n\w{12} Lesson: floor first$/);
});

test("recall is bounded, newest first, and blames nothing on a shallow clone's oldest commit", async () => {
  const repo = createRepo({ "b.js": "" });
  const lessons = (age) =>
    Array.from({ length: 50 }, (_, n) => `Lesson: ${age} ${n} ${"word ".repeat(200)}`).join("\n");
  for (const age of ["old", "new"]) remember(repo, "a.js", `Change\n\n${lessons(age)}`);
  const recalled = await recall(repo, "HEAD", ["a.js"]);
  expect(recalled).toMatch(/^\w+ Lesson: new 0/);
  expect(recalled.length).toBeLessThanOrEqual(3000);

  const dir = tempDir();
  repo.git("clone", "--depth=1", `file://${repo.dir}`, dir);
  expect(await recall({ dir }, "HEAD", ["b.js"])).toBe("");
});

test("why finds reasons by path or by words, and marks old ones", async () => {
  const repo = createRepo();
  remember(repo, "src/money.js", "Count cents\n\nRejected: Floats, which drift\u001b[2J", 91);
  remember(repo, "src/tax.js", "Add tax\n\nWhy: the law", 89);
  const why = async (args, folder) => (await repo.pullproof(["why", ...args], {}, folder)).stdout;

  const old = /^\w{12} [\d-]{10} Count cents \(over 90 days old\)\n {2}Rejected: Floats, which drift\[2J$/;
  expect(await why(["money.js"], "src")).toMatch(old);
  expect(await why(["drift", "floats"])).toMatch(old);
  expect(JSON.parse(await why(["src/", "--format=json"]))).toMatchObject([
    { subject: "Add tax", stale: false, paths: ["src/tax.js"], trailers: [{ key: "Why", value: "the law" }] },
    { stale: true },
  ]);
  expect(await repo.pullproof(["why", "refunds"])).toMatchObject({
    exitCode: 0,
    stdout: "",
    stderr: expect.stringContaining('about "refunds"'),
  });
});
