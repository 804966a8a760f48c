import { posix } from "node:path";
import type { Check, Step } from "../core/commands-config.ts";
import { CONFIG_PATHS, type Config } from "../core/config.ts";
import { UserError } from "../core/errors.ts";
import { isLockfile, isManifest, matcher } from "../core/paths.ts";
import { detect, type Found, hasTests, isWithin } from "./ecosystems/detect.ts";
import type { Recipe } from "./ecosystems/ecosystem.ts";
import type { Tree } from "./tree.ts";

/** One package manager's share of the set-up. */
export interface Installer extends Pick<Recipe, "safe" | "runtimeInstall" | "needsNothing"> {
  dir: string;
  tools: Step[];
  install: Step[];
  /** Whether a change to this file changes what is installed. */
  owns(path: string): boolean;
  /** Whether the safe install needs the change's copy of this file. */
  reads(path: string): boolean;
  /** The parts of a manifest that could run code or call a new host. */
  hazards(path: string, text: string): string[];
}

export interface Project {
  installers: Installer[];
  checks: Check[];
}

/** The project's commands, from the config or else from the base's files. A change never chooses its own checks. */
export async function describeProject(base: Tree, { setup, checks }: Config): Promise<Project> {
  const found = setup && checks ? [] : await detect(base);
  const tested = found.filter(hasTests);
  const isNeeded = (part: Found) =>
    hasTests(part) ||
    (checks ? [".", ...checks.map(({ dir }) => dir)].includes(part.dir) : part.dir === "." && tested.length === 0);
  return {
    installers: setup ? [configured(setup)] : found.filter(isNeeded).map(installerOf),
    checks:
      checks ??
      tested.flatMap(({ dir, recipe }) =>
        recipe.checks.map((check) => ({ ...check, dir: posix.join(dir, check.dir ?? "."), blocking: true })),
      ),
  };
}

export function requireChecks(project: Project): Project {
  if (project.checks.length > 0) return project;
  throw new UserError(
    `No test command was found, so no change can be proved. List yours under "checks:" in ${CONFIG_PATHS[0]}, and what installs dependencies under "setup:".`,
  );
}

function installerOf({
  ecosystem,
  dir,
  recipe: { tools = [], install, safe, runtimeInstall, needsNothing },
}: Found): Installer {
  const manifests = Object.entries(ecosystem.manifests).map(([glob, hazards]) => ({
    is: matcher([`**/${glob}`]),
    hazards,
  }));
  const manifestAt = (path: string) => (isWithin(dir, path) ? manifests.find(({ is }) => is(path)) : undefined);
  const isSource = matcher(ecosystem.sources ?? []);
  return {
    dir,
    safe,
    runtimeInstall,
    needsNothing,
    tools: tools.map((command) => ({ command, dir })),
    install: install.map((command) => ({ command, dir })),
    owns: (path) => manifestAt(path) !== undefined,
    reads: (path) => manifestAt(path) !== undefined || isSource(path),
    hazards: (path, text) => manifestAt(path)?.hazards(text) ?? [],
  };
}

function configured(install: Step[]): Installer {
  const owns = (path: string) => isManifest(path) || isLockfile(path);
  return { dir: ".", tools: [], install, owns, reads: owns, hazards: () => [] };
}
