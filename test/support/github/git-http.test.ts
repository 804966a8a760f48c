import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { GIT_ENV } from "./git.ts";
import { appToken, finishedRuns, scratchFolder, start, workflows } from "./harness.ts";

async function workingCopy(t, github, token) {
  const cwd = scratchFolder(t);
  const env = { ...GIT_ENV, GIT_TERMINAL_PROMPT: "0" };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args) => execa("git", [...identity, ...args], { cwd, env, extendEnv: false });
  await git("init");
  await git("remote", "add", "origin", `${github.url.replace("//", `//x-access-token:${token}@`)}/acme/widgets.git`);
  return {
    git,
    async checkOut(ref) {
      await git("fetch", "--depth=1", "origin", ref);
      await git("checkout", "FETCH_HEAD");
    },
    async commit(path) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), "on: schedule\njobs: {}\n");
      await git("add", path);
      await git("commit", "-m", `Add ${path}`);
    },
  };
}

test("fetching and pushing need their own permissions", async (t) => {
  const { github, maintainer } = await start(t);
  const older = github.head("main");
  await maintainer.push("main", { "a.txt": "a\n" });
  const stranger = await workingCopy(t, github, "made-up");
  await expect(stranger.checkOut("main")).rejects.toThrow("Authentication failed");
  const blind = await workingCopy(t, github, await appToken(github, { issues: "read" }));
  await expect(blind.checkOut("main")).rejects.toThrow("403");
  const reader = await workingCopy(t, github, await appToken(github, { contents: "read" }));
  await reader.checkOut(older);
  await expect(reader.git("push", "origin", "HEAD:refs/heads/topic")).rejects.toThrow("403");
});

test("a push moves the pull request and starts its workflows", async (t) => {
  const { github, colleague } = await start(t, {
    files: workflows({ ci: { on: { pull_request: { types: "synchronize" } } } }),
  });
  await colleague.push("topic", { "a.txt": "a\n" });
  await colleague.openPull({ branch: "topic" });
  const { git, checkOut, commit } = await workingCopy(t, github, await appToken(github));
  await checkOut("refs/pull/1/head");
  await commit("b.txt");
  await expect(git("push", "origin", "HEAD:refs/pull/1/head")).rejects.toThrow("hidden ref");
  await git("push", "origin", "HEAD:topic");
  const { stdout: head } = await git("rev-parse", "HEAD");
  expect(github.pulls()[0].head).toBe(head);
  expect(await finishedRuns(github)).toMatchObject([{ event: "pull_request", head, conclusion: "success" }]);
  await git("push", "origin", ":topic");
  expect(github.pulls()[0].state).toBe("closed");
});

test.for([
  ["the App", appToken, false],
  ["a writer", (github) => github.tokenFor("colleague"), true],
])("a workflow change pushed by %s", async ([, tokenOf, lands], t) => {
  const { github } = await start(t);
  const { git, checkOut, commit } = await workingCopy(t, github, await tokenOf(github));
  await checkOut("main");
  await commit(".github/workflows/new.yml");
  await commit("later.txt");
  const { stderr } = await git("push", "origin", "HEAD:refs/heads/topic").catch((error) => error);
  expect(stderr.includes("workflow `.github/workflows/new.yml` without `workflows` permission")).toBe(!lands);
  expect(Boolean(github.head("topic"))).toBe(lands);
});
