import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import type { Config } from "../core/config.ts";
import type { CommandRun } from "../core/record.ts";
import { clipMiddle } from "../core/text.ts";
import { bubblewrapArgs, type Mounts } from "./bubblewrap.ts";
import { withCleanup } from "./cleanup.ts";
import { isOwnCredential, mask } from "./secrets.ts";

const KEPT_OUTPUT = 8_000;
const MAX_OUTPUT = 50_000_000;

/** What an installer needs to reach a registry through a proxy or a private certificate authority. */
const NETWORK_VARIABLE = /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|PIP_CERT)$/i;

export interface Shell {
  dir: string;
  home: string;
  /** Absent when the user has turned the sandbox off. */
  mounts?: Mounts;
  settings: Config["sandbox"];
}

/** Runs one of the repository's commands. This is the only place where its code runs. */
export async function runCommand(
  shell: Shell,
  command: string,
  { network = false, dir = ".", keep = KEPT_OUTPUT } = {},
): Promise<CommandRun> {
  const sh = ["/bin/sh", "-c", command];
  const [program = "", ...args] = shell.mounts
    ? ["bwrap", ...bubblewrapArgs(shell.mounts, network), "--chdir", path.join(shell.dir, dir), ...sh]
    : sh;
  const child = execa(program, args, {
    cwd: path.join(shell.dir, shell.mounts ? "." : dir),
    env: environment(shell, network),
    extendEnv: false,
    stdin: "ignore",
    all: true,
    reject: false,
    // With no sandbox to take a command's children down with it, they get a process group to be ended by.
    detached: !shell.mounts,
    timeout: Math.ceil(shell.settings.timeoutMinutes * 60_000),
    maxBuffer: MAX_OUTPUT,
    killSignal: "SIGKILL",
  });
  const endChildren = () => endGroup(shell.mounts ? undefined : child.pid);
  child.once("exit", endChildren);
  const { exitCode, durationMs, all = "", timedOut, isMaxBuffer } = await withCleanup(endChildren, () => child);

  // Masking comes before the last cut, which could otherwise leave half a secret that no pattern knows.
  const output = clipMiddle(await mask(stripVTControlCharacters(clipMiddle(all, keep + KEPT_OUTPUT * 20))), keep);
  const stopped = timedOut
    ? "\n[stopped at sandbox.timeoutMinutes]"
    : isMaxBuffer
      ? "\n[stopped: too much output]"
      : "";
  return {
    command,
    dir,
    blocking: true,
    flaky: false,
    exitCode: stopped ? null : (exitCode ?? null),
    durationMs: Math.round(durationMs),
    output: output + stopped,
  };
}

/** A command gets the variables that the config names or the network, never both. */
function environment({ home, settings }: Shell, network: boolean): NodeJS.ProcessEnv {
  const isPassed = (name: string) =>
    network ? NETWORK_VARIABLE.test(name) : settings.env.includes(name) && !isOwnCredential(name);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => isPassed(name))),
    PATH: [process.env.PATH, path.dirname(process.execPath)].join(path.delimiter),
    HOME: home,
    CI: "true",
    LANG: "C.UTF-8",
    NO_COLOR: "1",
    // Python trusts its cache if a file has the same size and second, as it can after a quick edit.
    PYTHONDONTWRITEBYTECODE: "1",
    npm_config_update_notifier: "false",
    npm_config_audit: "false",
  };
}

function endGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // The group has already ended.
  }
}
