import { mkdir, realpath, rm } from "node:fs/promises";
import path from "node:path";
import pLimit from "p-limit";
import type { Check } from "../core/commands-config.ts";
import type { Config } from "../core/config.ts";
import { UserError } from "../core/errors.ts";
import { isLockfile, isManifest, isPackageManagerSetting } from "../core/paths.ts";
import { type CommandRun, describeRun } from "../core/record.ts";
import { clipMiddle } from "../core/text.ts";
import { requireSandbox } from "./bubblewrap.ts";
import { removeFolder, withCleanup, withTempDir } from "./cleanup.ts";
import { changedPaths, commonGitDir } from "./commits.ts";
import type { Installation } from "./dependencies.ts";
import { git, gitLine, gitList, type Repo } from "./git.ts";
import { describeProject, type Project, requireChecks } from "./project.ts";
import { runCommand, type Shell } from "./shell.ts";
import { commitFiles } from "./tree.ts";
import { type WritableTree, worktreeFiles } from "./worktree-files.ts";

/** A worktree of one commit with its dependencies installed, where the project's commands can run. */
export interface Workspace {
  project: Project;
  files: WritableTree;
  installed: Installation;
  run(command: string): Promise<CommandRun>;
  /** What a check leaves lying about stays out of `writeTree`. Its reports can be read through `files`. */
  runCheck(check: Check): Promise<CommandRun>;
  /** Drops every edit and moves to `commit`, which `writeTree` and `reset` then start from. */
  checkout(commit: string): Promise<void>;
  /** A workspace of its own at `commit`. Several can be open at once, while this one is left alone. */
  withSibling<T>(commit: string, use: (sibling: Workspace) => Promise<T>): Promise<T>;
  runChecks(): Promise<CommandRun[]>;
  /** The files as they now stand, less what set-up and the checks left lying about and no tool wrote. */
  writeTree(): Promise<string>;
  /** Takes back every edit to a tracked file, and removes the files that were made since set-up. */
  reset(): Promise<void>;
  /** For conversations that share the workspace: `use` has it to itself. */
  exclusively<T>(use: () => Promise<T>): Promise<T>;
}

interface Order {
  repo: Repo;
  base: string;
  head: string;
  config: Config;
  sandbox: boolean;
  /** For running a single test, which needs no checks and may do without a whole set-up. Never for evidence. */
  bestEffort?: boolean;
  log(line: string): void;
}

export async function withWorkspace<T>(order: Order, use: (workspace: Workspace) => Promise<T>): Promise<T> {
  const { repo, base, config } = order;
  const project = await describeProject(commitFiles(repo, base), config);
  if (!order.bestEffort) requireChecks(project);
  if (order.sandbox) await requireSandbox();
  return withTempDir(async (temp) => {
    const root = await realpath(temp);
    const [dir, home] = [path.join(root, "work"), path.join(root, "home")];
    const gitDir = await commonGitDir(repo);
    // The git config is hidden because a remote's address can hold a token.
    const mounts = {
      writable: [dir, home],
      readable: [gitDir, path.join(dir, ".git")],
      hidden: [path.join(gitDir, "config")],
    };
    await mkdir(home);
    await git(repo, ["worktree", "add", "--detach", dir, base]);
    const registration = await gitLine({ dir }, ["rev-parse", "--absolute-git-dir"]);
    return withCleanup(
      () => removeFolder(registration),
      async () => {
        const shell = { dir, home, mounts: order.sandbox ? mounts : undefined, settings: config.sandbox };
        await setUp(order, project, shell);
        return use(await openWorkspace(order, project, shell, path.join(root, "index")));
      },
    );
  });
}

/** Sets a workspace up only if `use` asks for one, and then only once. */
export async function withWorkspaceOnDemand<T>(
  order: Order,
  use: (open: () => Promise<Workspace>) => Promise<T>,
): Promise<T> {
  let opening: Promise<Workspace> | undefined;
  let lifetime: Promise<unknown> | undefined;
  const open = () =>
    (opening ??= new Promise((resolve, reject) => {
      const lend = (workspace: Workspace) => {
        resolve(workspace);
        return Promise.allSettled([result]);
      };
      lifetime = withWorkspace(order, lend).catch(reject);
    }));
  const result: Promise<T> = use(open);
  return result.finally(() => lifetime);
}

/** Only the base's content runs with the network on. */
async function setUp(
  { repo, base, head, log, bestEffort }: Order,
  { setup, safeInstall, runtimeInstall }: Project,
  shell: Shell,
): Promise<void> {
  const step = async (command: string, network: boolean, dir = ".") => {
    log(`set-up: ${command}`);
    const run = await runCommand(shell, command, { network, dir });
    if (run.exitCode === 0) return;
    const where = network ? "" : " (with no network, because the change edits its dependencies)";
    throw new UserError(`Set-up failed${where}: ${describeRun(run)}.\n${clipMiddle(run.output, 1500)}`);
  };
  try {
    for (const { command, dir } of setup) await step(command, true, dir);
  } catch (error) {
    if (!bestEffort || !runtimeInstall) throw error;
    await step(runtimeInstall, true);
  }
  await git({ dir: shell.dir }, ["checkout", "--force", "--detach", head]);

  const changed = await changedPaths(repo, base, head);
  const changesSettings = changed.some((file) => isPackageManagerSetting(file));
  if (!changesSettings && !changed.some((file) => isManifest(file) || isLockfile(file))) return;
  if (safeInstall && !changesSettings) {
    await step(safeInstall.online, true);
    await step(safeInstall.offline, false);
  } else {
    for (const { command, dir } of setup) await step(command, false, dir);
  }
}

async function openWorkspace(order: Order, project: Project, shell: Shell, index: string): Promise<Workspace> {
  let { head } = order;
  const worktree = { dir: shell.dir };
  const untracked = (...flags: string[]) =>
    gitList(worktree, ["ls-files", "-z", "--others", "--exclude-standard", ...flags]);
  const leftovers = await untracked("--directory");
  const isLeftover = (file: string) =>
    leftovers.some((left) => (left.endsWith("/") ? file.startsWith(left) : file === left));
  const files = worktreeFiles(worktree);
  const written = new Set<string>();
  const workspace: Workspace = {
    project,
    files: {
      ...files,
      async write(name, content) {
        await files.write(name, content);
        written.add(path.relative(shell.dir, path.resolve(shell.dir, name)));
      },
    },
    installed: shell,
    run: (command) => runCommand(shell, command),
    exclusively: pLimit(1),
    async reset() {
      const made = (await untracked()).filter((file) => !isLeftover(file));
      const quoted = [...written, ...made].map((name) => `'${name.replaceAll("'", "'\\''")}'`);
      // In the sandbox, because the commands that ran may have turned a folder on the way into a link.
      await runCommand(shell, `rm -rf -- ${quoted.join(" ")}`);
      written.clear();
      await git(worktree, ["checkout", "--force", "--detach", head]);
    },
    checkout(commit) {
      head = commit;
      return workspace.reset();
    },
    withSibling: (commit, use) => withWorkspace({ ...order, head: commit }, use),
    async runCheck({ command, dir, blocking }) {
      const before = new Set(await untracked());
      const run = await runCommand(shell, command, { dir, keep: 1_000_000 });
      order.log(`check: ${describeRun(run)}`);
      leftovers.push(...(await untracked()).filter((file) => !before.has(file)));
      return { ...run, blocking };
    },
    async runChecks() {
      const runs: CommandRun[] = [];
      for (const check of project.checks) runs.push(await workspace.runCheck(check));
      return runs;
    },
    async writeTree() {
      const env = { GIT_INDEX_FILE: index };
      await rm(index, { force: true });
      await git(worktree, ["read-tree", head], { env });
      // Git would run a nested repository's own config, so it must not look into one.
      const entries = await gitList(worktree, ["ls-tree", "-r", "-z", head]);
      const submodules = entries
        .filter((entry) => entry.startsWith("160000"))
        .map((entry) => entry.replace(/^[^\t]*\t/, ""));
      await git(worktree, ["add", "--update", "--", ...submodules.map((name) => `:(exclude,literal)${name}`)], { env });
      const added = (await untracked()).filter(
        (file) => !file.endsWith("/") && (written.has(file) || !isLeftover(file)),
      );
      await git(worktree, ["update-index", "--add", "--replace", "-z", "--stdin"], { env, input: added.join("\0") });
      return gitLine(worktree, ["write-tree"], { env });
    },
  };
  return workspace;
}
