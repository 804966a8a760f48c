// Throwaway git repositories, and the built CLI run in them. Each is removed when its test ends.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa, execaSync } from "execa";
import { expect, onTestFinished } from "vitest";
import { shellQuote } from "../../src/core/text.ts";
import { startModel } from "./model.ts";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");

/** All that a child process inherits, so a developer's own keys and git settings are never used. */
export const CLEAN_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
const IDENTITY = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com"];

export function tempDir() {
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), "pullproof-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Workspaces are removed in the background. */
export const emptied = (dir) => expect.poll(() => readdirSync(dir), { timeout: 120_000 }).toEqual([]);

export function pullproof(args, { cwd = tempDir(), env = {} } = {}) {
  return execa(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...CLEAN_ENV, ...env },
    extendEnv: false,
    reject: false,
  });
}

/** The CLI on a pseudo-terminal, made by util-linux's `script`. `stdout` has all that the terminal is sent. */
export function onTerminal(args, { cwd, env = {} }) {
  const command = [process.execPath, CLI, ...args].map(shellQuote).join(" ");
  return execa("script", ["--quiet", "--return", "--command", `exec ${command}`, "/dev/null"], {
    cwd,
    env: { ...CLEAN_ENV, TERM: "xterm-256color", ...env },
    extendEnv: false,
    reject: false,
  });
}

/** A repository with `files` committed on main. In a map of files, null deletes. */
export function createRepo(files = {}) {
  const dir = tempDir();
  const git = (...args) =>
    execaSync("git", [...IDENTITY, ...args], { cwd: dir, env: CLEAN_ENV, extendEnv: false }).stdout;

  function write(changes) {
    for (const [name, content] of Object.entries(changes)) {
      const file = path.resolve(dir, name);
      mkdirSync(path.dirname(file), { recursive: true });
      if (content === null) rmSync(file);
      else writeFileSync(file, content);
    }
  }

  function commit(changes = {}) {
    write(changes);
    git("add", "--all");
    git("commit", "--allow-empty", "--message=Change");
    return git("rev-parse", "HEAD");
  }

  git("init", "--initial-branch=main", "--template=");
  return {
    dir,
    base: commit(files),
    git,
    write,
    commit,
    path: (name) => path.resolve(dir, name),
    read: (name) => readFileSync(path.resolve(dir, name), "utf8"),
    pullproof: (args, env, folder = ".") => pullproof(args, { cwd: path.resolve(dir, folder), env }),
  };
}

export async function scriptedModel(script) {
  const model = await startModel(script);
  onTestFinished(model.close);
  return model;
}
