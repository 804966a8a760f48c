// Shared by the fake's own tests.
import { sign } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import { startGitHub } from "./index.ts";

const quiet = { debug() {}, info() {}, warn() {}, error() {} };

/** Fails the test if it ends with a violation that it did not take out of the list. */
export async function start(t, options = {}) {
  const github = await startGitHub(options);
  t.onTestFinished(async () => {
    await github.deliveriesAndRunsDone().finally(github.close);
    t.expect(github.violations).toEqual([]);
  });
  return {
    github,
    maintainer: github.as("maintainer"),
    colleague: github.as("colleague"),
    outsider: github.as("outsider"),
  };
}

export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "fake-github-test-"));
  t.onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** `api("GET ~/issues")` gives `{ status, data, headers }` and never throws. `~` is the repository. */
export function client(github, token, version = "2022-11-28") {
  const octokit = new Octokit({ baseUrl: github.url, auth: token, log: quiet });
  const headers = version ? { "x-github-api-version": version } : {};
  return (route, parameters = {}) =>
    octokit
      .request(route.replace("~", `/repos/${github.owner}/${github.repo}`), { headers, ...parameters })
      .catch((error) => error.response);
}

export function appJwt(github, claims = {}) {
  const now = Math.floor(Date.now() / 1000);
  const unsigned = [{ alg: "RS256" }, { iss: github.app.id, iat: now - 30, exp: now + 570, ...claims }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${unsigned}.${sign("RSA-SHA256", Buffer.from(unsigned), github.app.privateKey).toString("base64url")}`;
}

export async function appToken(github, permissions = undefined) {
  github.installApp();
  const route = `POST /app/installations/${github.app.installationId}/access_tokens`;
  return (await client(github, appJwt(github))(route, permissions && { permissions })).data.token;
}

export async function appClient(github, permissions = undefined) {
  return client(github, await appToken(github, permissions));
}

/** Workflow files from `{ name: definition }`. `steps` is short for one job, and JSON is YAML. */
export function workflows(definitions) {
  const files = Object.entries(definitions).map(([name, { steps = [{ run: "true" }], ...rest }]) => {
    const jobs = Object.entries(rest.jobs ?? { job: { steps } }).map(([id, job]) => [
      id,
      { "runs-on": "ubuntu-24.04", steps: [{ run: "true" }], ...job },
    ]);
    return [`.github/workflows/${name}.yml`, JSON.stringify({ name, ...rest, jobs: Object.fromEntries(jobs) })];
  });
  return Object.fromEntries(files);
}

export async function finishedRuns(github) {
  await github.deliveriesAndRunsDone();
  return github.runs();
}
