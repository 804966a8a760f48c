import { posix } from "node:path";
import type { Check, Step } from "../core/commands-config.ts";
import { CONFIG_PATHS, type Config } from "../core/config.ts";
import { UserError } from "../core/errors.ts";
import { isLockfile, isManifest, matcher } from "../core/paths.ts";
import { ecosystems } from "./ecosystems/all.ts";
import type { Ecosystem, Folder, Recipe } from "./ecosystems/ecosystem.ts";
import type { Tree } from "./tree.ts";

const MAX_DEPTH = 3;

/** Manifests in these are samples or other people's. */
const isAside = matcher([
  ".*/",
  "_*/",
  "{node_modules,vendor,third_party,third-party,testdata,fixture,fixtures,template,templates}",
  "{test,tests,e2e,example,examples,sample,samples,demo,demos,doc,docs,website,bench,benchmark,benchmarks,fuzz}",
]);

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

interface Found {
  ecosystem: Ecosystem;
  dir: string;
  recipe: Recipe;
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

const hasTests = ({ recipe }: Found) => recipe.checks.some(({ kind }) => kind === "test");
const isWithin = (dir: string, path: string) => dir === "." || path.startsWith(`${dir}/`);

async function detect(base: Tree): Promise<Found[]> {
  const files = await base.list();
  const found: Found[] = [];
  for (const ecosystem of ecosystems) {
    const marked = files.filter((file) => ecosystem.markers.includes(posix.basename(file))).map(posix.dirname);
    const dirs = [...new Set(marked)]
      .filter((dir) => dir === "." || (dir.split("/").length <= MAX_DEPTH && !isAside(dir)))
      .sort((a, b) => Number(b === ".") - Number(a === ".") || a.length - b.length);
    for (const dir of dirs) {
      const covers = (outer: Found) => outer.ecosystem === ecosystem && hasTests(outer) && isWithin(outer.dir, dir);
      if (!ecosystem.nests && found.some(covers)) continue;
      // What belongs to a project further in says nothing about this one, unless they form a workspace.
      const inner = ecosystem.nests ? dirs.filter((other) => other !== dir && isWithin(dir, other)) : [];
      const own = files.filter((file) => !inner.some((other) => isWithin(other, file)));
      found.push({ ecosystem, dir, recipe: await ecosystem.detect(folderOf(base, own, dir)) });
    }
  }
  return found;
}

function folderOf(base: Tree, all: string[], dir: string): Folder {
  const files = all
    .filter((file) => isWithin(dir, file))
    .map((file) => (dir === "." ? file : file.slice(dir.length + 1)));
  const names = new Set(files);
  const automation = all.filter(
    (file) => file.startsWith(".github/workflows/") || file === posix.join(dir, "Makefile"),
  );
  return {
    dir,
    files,
    has: (name) => names.has(name),
    text: async (name) => (names.has(name) && (await base.read(posix.join(dir, name)))) || "",
    automation: async () => [...(await base.readMany(automation)).values()].join("\n"),
  };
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
