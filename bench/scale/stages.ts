// Where the cases run. Each stage's `measure` gives what one action cost.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execa } from "execa";
import { shipSchema } from "../../src/core/ship-config.ts";
import { fillTemplate } from "../../src/setup/templates.ts";
import { answer } from "../../test/support/asking.ts";
import { install, startApp } from "../../test/support/install.ts";
import { startModel } from "../../test/support/model.ts";
import { CLEAN_ENV } from "../../test/support/repo.ts";
import { ROOT, smoothScript, tillFiles } from "../../test/support/till.ts";
import { importCommits } from "./inputs.ts";

const CLI = path.join(ROOT, "dist/cli.js");
const SETTINGS = { budget: { reviewTokens: 1e8, issueTokens: 1e9, dailyTokens: 1e9 } };

async function startMeter() {
  const folder = mkdtempSync(path.join(tmpdir(), "pullproof-scale-"));
  const model = await startModel({ ...smoothScript(), answerer: () => answer() });
  const file = path.join(folder, "meter");
  const env = { NODE_OPTIONS: `--import=${new URL("meter.js", import.meta.url)}`, METER_FILE: file, TMPDIR: folder };
  async function measure(action) {
    writeFileSync(file, "");
    const start = performance.now();
    await action();
    const seconds = (performance.now() - start) / 1000;
    // Workspaces are removed in the background, which must not slow the next case.
    while (readdirSync(folder).some((name) => /^pullproof-\d/.test(name))) await sleep(50);
    const lines = readFileSync(file, "utf8").split("\n");
    const column = (index) => lines.map((line) => Number(line.split(" ")[index] ?? 0));
    return { seconds, cpu: column(0).reduce((sum, cpu) => sum + cpu), megabytes: Math.max(...column(1)) };
  }
  const close = () => {
    model.close();
    rmSync(folder, { recursive: true });
  };
  return { folder, model, env, measure, close };
}

/** A checkout of `change`, on top of the till project and `history`. */
export async function onDisk(history, change) {
  const { folder, model, env, measure, close } = await startMeter();
  const options = { cwd: path.join(folder, "repo"), env: { ...CLEAN_ENV, ...model.env, ...env }, extendEnv: false };
  const git = (...args) => execa("git", args, options);
  await execa("git", ["init", "--initial-branch=main", options.cwd]);
  await git("config", "user.name", "Bench");
  await git("config", "user.email", "bench@example.com");
  const gitDir = path.join(options.cwd, ".git");
  const files = { ...tillFiles, ".github/pullproof.yml": JSON.stringify(SETTINGS) };
  importCommits(gitDir, "main", [{ files }, ...history]);
  importCommits(gitDir, "feature", [{ files: change }], "main");
  await git("checkout", "--force", "feature");
  const run = (args) =>
    args[0] === "mcp" ? callTool(args[1], options) : execa(process.execPath, [CLI, ...args], options);
  return { measure: (...args) => measure(() => run(args)), close };
}

/** From the server's start to its end. */
async function callTool(name, { cwd, env }) {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd, env }));
  const { isError, content } = await client.callTool({ name, arguments: {} }).finally(() => client.close());
  if (isError) throw new Error(content[0].text);
}

/** `way` is app, workflows or one-step. Only the App's way can be given a `ship` section. */
export async function onGitHub(way, ship) {
  const meter = await startMeter();
  const runner = { steps: [], services: {}, env: {} };
  const withShipJob = ship && (await fillTemplate("work", { runner, ship: shipSchema.parse(ship) }));
  const { github, app, settle, close } = await install({
    way,
    config: { ...SETTINGS, ship },
    ...(ship && { settings: { environments: { production: {} }, appPermissions: { deployments: "write" } } }),
    modelEnv: meter.model.env,
    start: (github) => startApp(github, meter.env),
    editWorkflow: (text) =>
      `env: ${JSON.stringify({ ...meter.env, ...(way === "one-step" && meter.model.env) })}\n${withShipJob ?? text}`,
  });
  const jobs = () => github.runs().flatMap((run) => run.jobs.filter(({ conclusion }) => conclusion !== "skipped"));
  const ofApp = async (name) => (await app?.metric(`process_${name}`)) ?? 0;
  const after = (action) => action.then(settle);
  async function measure(action) {
    const [firstRequest, firstJob, appCpu] = [github.requests.length, jobs().length, await ofApp("cpu_seconds_total")];
    const { seconds, cpu, megabytes } = await meter.measure(() => after(action()));
    const failures = jobs()
      .slice(firstJob)
      .filter(({ conclusion }) => conclusion === "failure");
    const errors = [...failures.map(({ log }) => log), ...(app?.errors() ?? []), ...github.violations];
    if (errors.length > 0) throw new Error(errors.join("\n"));
    const requests = github.requests.slice(firstRequest).filter(({ route }) => !route.startsWith("git-"));
    return {
      seconds,
      cpu: cpu + (await ofApp("cpu_seconds_total")) - appCpu,
      megabytes: Math.max(megabytes, (await ofApp("resident_memory_bytes")) / 2 ** 20),
      requests: requests.length,
      charged: requests.filter(({ status }) => status !== 304).length,
      jobs: jobs().length - firstJob,
    };
  }
  return { github, after, measure, close: () => close().then(meter.close) };
}
