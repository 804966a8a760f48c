import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { startGitHub } from "../support/github/index.ts";
import { startApp } from "../support/install.ts";
import { startNetwork } from "../support/network.ts";
import { createRepo, scriptedModel } from "../support/repo.ts";
import { available, sandboxed } from "../support/sandbox.ts";
import { FAULTY, smoothScript, tillFiles } from "../support/till.ts";
import { startWorld } from "../support/world.ts";

const hasTls = available("certificates", spawnSync("openssl", ["version"]).error && "openssl is not installed");

/** An Enterprise Server and a model, each behind TLS, and a proxy. */
async function company() {
  const network = await startNetwork();
  const model = await scriptedModel(smoothScript());
  const hosts = { model: await network.host(Number(new URL(model.env.PULLPROOF_BASE_URL).port)) };
  return {
    network,
    hosts,
    modelEnv: { ...model.env, PULLPROOF_BASE_URL: `${hosts.model.url}/v1` },
    async enterpriseAt(port) {
      hosts.github = await network.host(port);
      return hosts.github.url;
    },
    ways: () => ({ github: [...hosts.github.ways], model: [...hosts.model.ways], refused: network.refused }),
  };
}

test.skipIf(!sandboxed || !hasTls)(
  "the App, the Action and git use the enterprise host, through the proxy",
  async () => {
    const { network, hosts, modelEnv, enterpriseAt, ways } = await company();
    const world = await startWorld({
      modelEnv,
      enterpriseAt,
      start: (github) => startApp(github, network.env),
      editWorkflow: (text) => `${text}\nenv: ${JSON.stringify(network.env)}\n`,
    });
    const issue = await world.labelIssue();
    expect(world.summary()).toContain("Tests passed");
    expect(world.github.requests.map(({ route }) => route)).toContain("git-receive-pack");
    expect(ways()).toEqual({ github: ["proxy"], model: ["proxy"], refused: [] });
    const written = [world.summary(), world.status(issue), world.pull().body].join("\n");
    expect(new Set(written.match(/https?:\/\/[^/\s]+/g))).toEqual(new Set([hosts.github.url]));
  },
);

async function terminal() {
  const { network, hosts, modelEnv, enterpriseAt, ways } = await company();
  const github = await startGitHub({ files: tillFiles, enterpriseAt });
  onTestFinished(github.close);
  await github.as("colleague").push("feature", FAULTY);
  await github.as("colleague").openPull({ branch: "feature" });
  const repo = createRepo();
  repo.git("remote", "add", "origin", `${github.url}/acme/widgets.git`);
  const env = {
    ...network.env,
    ...modelEnv,
    GITHUB_TOKEN: github.tokenFor("maintainer"),
    GITHUB_API_URL: github.apiUrl,
  };
  return { hosts, env, ways, review: (more) => repo.pullproof(["review", "--pr=1"], { ...env, ...more }) };
}

test.skipIf(!hasTls).each([
  ["is set", () => ({}), "proxy", "proxy"],
  [
    "is in lower case with no scheme",
    ({ env }) => ({ HTTPS_PROXY: "", https_proxy: env.HTTPS_PROXY.slice(7) }),
    "proxy",
    "proxy",
  ],
  ["leaves out the model", ({ hosts }) => ({ NO_PROXY: `example.com, ${hosts.model.name}` }), "proxy", "direct"],
  ["leaves out both", () => ({ NO_PROXY: "127.0.0.1" }), "direct", "direct"],
])("the CLI reviews an enterprise pull request when the proxy %s", async (_name, settings, github, model) => {
  const stage = await terminal();
  const { exitCode, stderr } = await stage.review(settings(stage));
  expect([exitCode, stderr]).toEqual([1, expect.not.stringContaining("Warning")]);
  expect(stage.ways()).toEqual({ github: [github], model: [model], refused: [] });
});

test.skipIf(!hasTls)(
  "an enterprise clone's token never goes to the public service, and a bad proxy is named",
  async () => {
    const { review, ways } = await terminal();
    for (const GITHUB_REPOSITORY of ["", "acme/widgets"]) {
      expect((await review({ GITHUB_API_URL: "", GITHUB_REPOSITORY })).stderr).toContain("Set GITHUB_API_URL");
    }
    const { exitCode, stderr } = await review({ HTTPS_PROXY: "http://me:hunter2@[" });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("HTTPS_PROXY")]);
    expect(stderr).not.toContain("hunter2");
    expect(ways()).toEqual({ github: [], model: [], refused: [] });
  },
);
