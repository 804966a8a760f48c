import { expect, onTestFinished, test } from "vitest";
import { startGitHub } from "../support/github/index.ts";
import { createRepo, scriptedModel } from "../support/repo.ts";
import { FAULTY, smoothScript, tillFiles } from "../support/till.ts";

async function setUp() {
  const github = await startGitHub({ files: tillFiles });
  onTestFinished(github.close);
  const outsider = github.as("outsider");
  await outsider.push("feature", { ...FAULTY, ".github/pullproof.yml": "review:\n  ignore: ['*']\n" });
  await outsider.openPull({ branch: "feature", fork: true, title: "Share the bill" });
  const model = await scriptedModel(smoothScript());
  const repo = createRepo();
  const env = {
    ...model.env,
    GITHUB_TOKEN: github.tokenFor("maintainer"),
    GITHUB_API_URL: github.url,
    GITHUB_REPOSITORY: `${github.owner}/${github.repo}`,
  };
  return { github, model, repo, review: (...flags) => repo.pullproof(["review", "--format=json", ...flags], env) };
}

test("--pr reviews a fork's commit with its text, under the base's config, and runs and writes nothing", async () => {
  const { github, model, repo, review } = await setUp();
  const { exitCode, stdout } = await review("--pr=1", "--reproduce", "--no-sandbox");
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    head: github.pulls()[0].head,
    risk: { tier: "high" },
    files: expect.arrayContaining([expect.objectContaining({ path: ".github/pullproof.yml", state: "reviewed" })]),
  });
  expect(model.asked("reviewer")[0].prompt).toContain("Share the bill");
  expect(model.asked("reproducer")).toEqual([]);
  expect(github.requests.filter(({ method, route }) => method !== "GET" && route !== "git-upload-pack")).toEqual([]);
  expect([repo.git("status", "--porcelain"), repo.git("branch"), github.violations]).toEqual(["", "* main", []]);
});

test("--pr refuses a commit other than the one that GitHub names, and a number that it does not know", async () => {
  const { github, model, review } = await setUp();
  const base = { ref: "main", repo: { clone_url: `${github.url}/${github.owner}/${github.repo}.git` } };
  const body = { state: "open", head: { sha: "a".repeat(40) }, base };
  github.intercept("GET /repos/{owner}/{repo}/pulls/{pull_number}", () => ({ status: 200, body }));
  expect(await review("--pr=1")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("is at aaaaaaaaaaaa") });
  expect(await review("--pr=9")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("#9 of acme/widgets") });
  expect(model.requests).toEqual([]);
});
