import { mkdtemp, realpath, rename } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import pLimit from "p-limit";
import type { Check } from "../core/commands-config.ts";
import { SetupNeedsApproval } from "../core/errors.ts";
import { type CommandRun, describeRun } from "../core/record.ts";
import { commitIfChanged } from "./commits.ts";
import type { Installation } from "./dependencies.ts";
import { removeLargeFolder, withLargeTempDir } from "./large-folders.ts";
import { describeProject, type Project, requireChecks } from "./project.ts";
import { requireSandbox } from "./sandbox/choose.ts";
import { needsInstall, type Order, type Prepared, pointGitAt, type SetupOrder, setUp } from "./setup.ts";
import { type RunOptions, runCommand } from "./shell.ts";
import { commitFiles } from "./tree.ts";
import { confine, type WritableTree, worktreeFiles } from "./worktree-files.ts";

/** The check runner trims it, by what it says. */
const CHECK_OUTPUT = 1_000_000;

/** A worktree of one commit with its dependencies installed, where the project's commands can run. */
export interface Workspace {
  project: Project;
  files: WritableTree;
  installed: Installation;
  run(command: string, options?: Omit<RunOptions, "registry" | "signal">): Promise<CommandRun>;
  /** What a check leaves lying about stays out of `writeTree`. Its reports can be read through `files`. */
  runCheck(check: Check): Promise<CommandRun>;
  /** Installs what the manifests now name, and updates the lockfiles. If it fails, all is as it was. */
  install(): Promise<void>;
  /** Drops every edit and moves to `commit`, with its dependencies. `reset` then returns there. */
  checkout(commit: string): Promise<void>;
  /** A workspace of its own at `commit`. Several can be open at once, while this one is left alone. */
  withSibling<T>(commit: string, use: (sibling: Workspace) => Promise<T>): Promise<T>;
  /** The files as they now stand, less junk and what set-up and the checks left lying about. */
  writeTree(): Promise<string>;
  /** Those that `writeTree` would add. */
  newFiles(): Promise<string[]>;
  /** Takes back every edit to a tracked file, and removes the files that were made since set-up. */
  reset(): Promise<void>;
  /** For conversations that share the workspace: `use` has it to itself. */
  exclusively<T>(use: () => Promise<T>): Promise<T>;
}

export async function withWorkspace<T>(given: Order, use: (workspace: Workspace) => Promise<T>): Promise<T> {
  const project = await describeProject(commitFiles(given.repo, given.base), given.config);
  if (!given.bestEffort) requireChecks(project);
  const order = { ...given, project, backend: given.sandbox ? await requireSandbox() : undefined };
  return withLargeTempDir(async (temp) => {
    const prepared = await setUp(order, path.join(await realpath(temp), "work"), order.head);
    return use(openWorkspace(order, prepared, order.head));
  });
}

/** Its removal is waited for, or an experiment's many copies could fill the disk and disturb its readings. */
async function withFolderBeside<T>(dir: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(path.join(path.dirname(dir), "beside-"));
  return use(path.join(folder, "work")).finally(() => removeLargeFolder(folder));
}

function openWorkspace(order: SetupOrder, first: Prepared, start: string): Workspace {
  let [prepared, head] = [first, start];
  const { dir } = prepared.shell;
  const { signal } = order;
  // A sibling is copied between commands, never during one.
  const inTurn = pLimit(1);
  const files = () => worktreeFiles(prepared.checkout.worktree);

  /** Commands have run here, so nothing of this folder or its home may meet the network. Set-up starts afresh. */
  function setUpAgain(commit: string, relock: boolean): Promise<void> {
    return withFolderBeside(dir, async (aside) => {
      await rename(dir, aside);
      try {
        prepared = await setUp(order, dir, commit, { relock });
      } catch (error) {
        await removeLargeFolder(dir);
        await rename(aside, dir);
        throw error;
      }
    });
  }

  async function checkout(commit: string): Promise<void> {
    if (await needsInstall(order, prepared.installedAt, commit)) {
      // The work goes on with the dependencies that it has. The check phase is where approval is asked for.
      await setUpAgain(commit, false).catch((error) => {
        if (!(error instanceof SetupNeedsApproval)) throw error;
        order.log(error.message);
      });
    }
    head = commit;
    // First, because it can run whatever a command put in that git's config.
    await pointGitAt(prepared.shell, commit);
    await prepared.checkout.moveTo(commit);
  }

  /** The copy shares its home, which holds only caches and tools. */
  async function copyTo(target: string): Promise<Prepared> {
    await execa("cp", ["-a", "--reflink=auto", dir, target]);
    return {
      ...prepared,
      checkout: await prepared.checkout.copiedTo(target),
      shell: { ...prepared.shell, dir: target },
    };
  }

  return {
    project: order.project,
    files: {
      read: (name) => files().read(name),
      readMany: (names) => files().readMany(names),
      ignores: (name) => files().ignores(name),
      list: () => files().list(),
      search: (pattern, within) => files().search(pattern, within),
      async write(name, content) {
        await files().write(name, content);
        prepared.checkout.written.add(path.relative(dir, await confine(dir, name)));
      },
    },
    get installed() {
      return prepared.shell;
    },
    run: (command, options) => inTurn(() => runCommand(prepared.shell, command, { ...options, signal })),
    async runCheck({ command, dir, blocking }) {
      const run = await inTurn(() =>
        prepared.checkout.keepingOut(() => runCommand(prepared.shell, command, { dir, keep: CHECK_OUTPUT, signal })),
      );
      order.log(`check: ${describeRun(run)}`);
      return { ...run, blocking };
    },
    install: () =>
      inTurn(async () => {
        await setUpAgain(await commitIfChanged(order.repo, await prepared.checkout.writeTree(), head, "Work"), true);
        await pointGitAt(prepared.shell, head);
      }),
    checkout: (commit) => inTurn(checkout, commit),
    reset: () => inTurn(() => checkout(head)),
    withSibling: (commit, use) =>
      withFolderBeside(dir, async (target) => {
        // A copy at another path would still import the original's files.
        const copy = await (order.backend?.remaps
          ? inTurn(copyTo, target)
          : setUp(order, target, prepared.installedAt));
        const sibling = openWorkspace(order, copy, commit);
        await sibling.reset();
        return use(sibling);
      }),
    writeTree: () => prepared.checkout.writeTree(),
    newFiles: () => prepared.checkout.newFiles(),
    exclusively: pLimit(1),
  };
}
