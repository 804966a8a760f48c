import { mkdir, mkdtemp } from "node:fs/promises";
import path from "node:path";
import type { Step } from "../core/commands-config.ts";
import type { Config } from "../core/config.ts";
import { messageOf, SetupNeedsApproval, UserError } from "../core/errors.ts";
import { isPackageManagerSetting } from "../core/paths.ts";
import { describeRun } from "../core/record.ts";
import { clipMiddle, listSome } from "../core/text.ts";
import { Checkout } from "./checkout.ts";
import { changedPaths, commitIfChanged } from "./commits.ts";
import type { Repo } from "./git.ts";
import type { Installer, Project } from "./project.ts";
import { type RegistryAccess, referredVariables, withRegistryAccess } from "./registry.ts";
import { sortInstallers } from "./safe-install.ts";
import type { Backend } from "./sandbox/backend.ts";
import { runCommand, type Shell } from "./shell.ts";
import { commitFiles } from "./tree.ts";

export interface Order {
  repo: Repo;
  base: string;
  head: string;
  config: Config;
  sandbox: boolean;
  /** A writer has agreed that `head`'s own set-up runs with the network and the registry credentials. */
  setupApproved?: boolean;
  /** For running a single test, which needs no checks and may do without a whole set-up. Never for evidence. */
  bestEffort?: boolean;
  /** Stops the workspace's commands, which then throw its reason. */
  signal?: AbortSignal;
  log(line: string): void;
}

export type SetupOrder = Order & { project: Project; backend?: Backend };

/** Files with their dependencies installed. */
export interface Prepared {
  checkout: Checkout;
  shell: Shell;
  /** The commit whose manifests the dependencies match. */
  installedAt: string;
}

/**
 * Only trusted content runs with the network on: the base's, or a head's that a writer approved. Of `commit`, the
 * installers then see just the manifests, until the network and the credentials are gone.
 * With `relock`, the site ends on a child of `commit` whose lockfiles match its manifests.
 */
export async function setUp(
  order: SetupOrder,
  dir: string,
  commit: string,
  { relock = false } = {},
): Promise<Prepared> {
  const { repo, project } = order;
  const trusted = order.setupApproved && (await needsInstall(order, order.base, commit)) ? order.head : order.base;
  const changed = await changedPaths(repo, trusted, commit);
  const { safe, unsafe } = await sortInstallers(order, trusted, commit, changed, relock);
  const needed = project.installers.filter(({ needsNothing }) => !needsNothing || trusted !== order.base);
  const usesNetwork = needed.length + safe.length > 0;

  const checkout = await Checkout.create(repo, dir, usesNetwork ? trusted : commit);
  const shell = await openShell(order, checkout);
  const run = (steps: Step[], registry?: RegistryAccess) => runSteps(order, shell, steps, registry);

  async function installOnline(registry: RegistryAccess): Promise<void> {
    for (const installer of needed) {
      await run([...installer.tools, ...installer.install], registry).catch((error) => {
        if (!order.bestEffort || !installer.runtimeInstall) throw error;
        return run(stepsIn(installer, installer.runtimeInstall), registry);
      });
    }
    if (safe.length === 0) return;
    await checkout.keepAsSetUp();
    const settings = changed.filter((file) => isPackageManagerSetting(file));
    const overlaid = changed.filter((file) => safe.some(({ reads }) => reads(file)) && !isPackageManagerSetting(file));
    if (overlaid.length > 0) await checkout.take(commit, overlaid);
    const locks = relock ? safe.flatMap((installer) => stepsIn(installer, installer.safe?.lock)) : [];
    const fetches = safe.flatMap((installer) => stepsIn(installer, installer.safe?.fetch));
    await run([...locks, ...fetches], registry).catch((error) => {
      throw settings.length > 0 ? needsApproval([`the change edits ${listSome(settings)}`], error) : error;
    });
  }

  let installedAt = commit;
  if (usesNetwork) {
    await pointGitAt(shell, trusted);
    await withRegistryAccess(shell, installOnline);
    const isRelocked = relock && safe.length > 0;
    const locked = isRelocked && (await commitIfChanged(repo, await checkout.writeTree(), trusted, "Lockfiles"));
    await checkout.keepAsSetUp();
    await checkout.moveTo(commit);
    if (locked) installedAt = await keepLockfiles(repo, checkout, safe, commit, locked);
  }
  await pointGitAt(shell, order.head);
  await run(safe.flatMap((installer) => stepsIn(installer, installer.safe?.finish)));
  for (const { installer, reasons } of unsafe)
    await run(installer.install).catch((error) => Promise.reject(needsApproval(reasons, error)));
  await checkout.keepAsSetUp();
  return { checkout, shell, installedAt };
}

async function openShell({ repo, base, project, config, backend }: SetupOrder, checkout: Checkout): Promise<Shell> {
  const { dir } = checkout.worktree;
  const home = await mkdtemp(path.join(path.dirname(dir), "home-"));
  await mkdir(path.join(home, ".local/bin"), { recursive: true });
  return {
    dir,
    seenAt: dir,
    home,
    referred: await referredVariables(commitFiles(repo, base)),
    parts: project.installers.map((installer) => installer.dir),
    objects: checkout.objects,
    backend,
    settings: config.sandbox,
  };
}

async function runSteps({ log }: Order, shell: Shell, steps: Step[], registry?: RegistryAccess): Promise<void> {
  for (const { command, dir } of steps) {
    log(`set-up: ${command}`);
    const result = await runCommand(shell, command, { dir, registry });
    if (result.exitCode !== 0)
      throw new UserError(`Set-up failed: ${describeRun(result)}.\n${clipMiddle(result.output, 1500)}`);
  }
}

export async function needsInstall({ repo, project }: SetupOrder, from: string, to: string): Promise<boolean> {
  const changed = from === to ? [] : await changedPaths(repo, from, to);
  return project.installers.some(({ owns }) => changed.some(owns));
}

/** For the commands' own `git status` and `git diff`. It runs in the sandbox, since they can write its config. */
export async function pointGitAt(shell: Shell, commit: string): Promise<void> {
  await runCommand(shell, `git reset --quiet ${commit}`);
}

const stepsIn = ({ dir }: Installer, command: string | undefined): Step[] => (command ? [{ command, dir }] : []);

async function keepLockfiles(repo: Repo, checkout: Checkout, safe: Installer[], commit: string, locked: string) {
  const renewed = (await changedPaths(repo, commit, locked)).filter(
    (file) => safe.some(({ owns }) => owns(file)) && !isPackageManagerSetting(file),
  );
  if (renewed.length > 0) await checkout.take(locked, renewed);
  return commitIfChanged(repo, await checkout.writeTree(), commit, "Lockfiles");
}

function needsApproval(reasons: string[], cause: unknown): SetupNeedsApproval {
  return new SetupNeedsApproval(
    `Installing this change's dependencies could run its code with the network on, because ${listSome(reasons, 3)}. A writer must approve that first (locally, with --approve-setup).\n${messageOf(cause)}`,
  );
}
