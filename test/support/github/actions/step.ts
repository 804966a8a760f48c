import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, closeSync, mkdtempSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { interpolate, interpolateAll, WorkflowError } from "./expressions.ts";
import { useAction } from "./uses.ts";

const COMMAND_FILES = ["GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];
const ASSIGNMENT = /^([^=\n]+?)(?:<<(.+)\n([\s\S]*?)\n?^\2$|=(.*))/gm;
const SUMMARY_LIMIT = 1024 * 1024;

export async function runStep(runner, step) {
  const { hub, job, contexts, workspace, mask } = runner;
  const dir = mkdtempSync(join(runner.dir, "step-"));
  const fileOf = (name) => join(dir, name);
  const read = (name) => readFileSync(fileOf(name), "utf8");
  for (const name of [...COMMAND_FILES, "log"]) writeFileSync(fileOf(name), "");

  const declared = { ...contexts.env, ...interpolateAll(step.env, contexts) };
  const stepContexts = { ...contexts, env: declared };
  const env = { ...runner.env, ...declared, ...Object.fromEntries(COMMAND_FILES.map((name) => [name, fileOf(name)])) };
  // A step that runs because its run was cancelled is not cut short by that.
  const { signal: cancellation } = runner.run.cancellation;
  const signal = cancellation.aborted ? hub.closing.signal : cancellation;
  const tools = {
    ...runner,
    contexts: stepContexts,
    log: (line) => appendFileSync(fileOf("log"), `${line}\n`),
    exec(command, { cwd = workspace, extraEnv = {} } = {}) {
      Object.assign(job.env, env, extraEnv);
      return runProcess(command, { cwd, env: { ...env, ...extraEnv }, logFile: fileOf("log"), signal });
    },
  };
  const passed = await (step.uses
    ? useAction(tools, step.uses, interpolateAll(step.with, stepContexts))
    : runScript(tools, step));

  job.log += mask(read("log"));
  const summary = read("GITHUB_STEP_SUMMARY");
  if (Buffer.byteLength(summary) > SUMMARY_LIMIT) throw new WorkflowError("a step summary is over 1 MiB");
  job.summary += mask(summary);
  Object.assign(contexts.env, parseAssignments(read("GITHUB_ENV")));
  runner.env.PATH = [...read("GITHUB_PATH").split("\n").filter(Boolean).reverse(), runner.env.PATH].join(delimiter);
  const failed = signal.aborted ? "cancelled" : "failure";
  return { outcome: passed ? "success" : failed, outputs: parseAssignments(read("GITHUB_OUTPUT")) };
}

function runScript({ exec, contexts, workspace }, { run, shell, "working-directory": folder }) {
  if (shell && shell !== "bash") throw new WorkflowError(`the fake has no shell ${shell}`);
  // Only naming the shell turns pipefail on.
  const flags = shell ? ["-eo", "pipefail"] : ["-e"];
  const cwd = resolve(workspace, interpolate(folder, contexts));
  return exec(["bash", "--noprofile", "--norc", ...flags, "-c", interpolate(run, contexts)], { cwd });
}

function parseAssignments(text) {
  return Object.fromEntries([...text.matchAll(ASSIGNMENT)].map(([, name, , block, line]) => [name, block ?? line]));
}

/** Whether it exited with 0. It gets its own process group, so that nothing it starts outlives it. */
async function runProcess([program, ...args], { cwd, env, logFile, signal }) {
  const log = openSync(logFile, "a");
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", log, log] });
  closeSync(log);
  const killGroup = () => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // Nothing was left.
    }
  };
  signal.addEventListener("abort", killGroup);
  try {
    const [code] = await once(child, "exit");
    return code === 0;
  } catch (error) {
    appendFileSync(logFile, `${error.message}\n`);
    return false;
  } finally {
    signal.removeEventListener("abort", killGroup);
    killGroup();
  }
}
