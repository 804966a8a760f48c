import { z } from "zod";
import { type Check, checksSchema, type Step } from "../core/commands-config.ts";
import { CONFIG_PATHS, type Config } from "../core/config.ts";
import { messageOf, UserError } from "../core/errors.ts";
import type { Tree } from "./tree.ts";

export interface Project {
  setup: Step[];
  /** Installs a change's own dependencies and runs none of its code. Absent where no such command is known. */
  safeInstall?: { online: string; offline: string };
  /** Installs only what the code needs to run. One test can often do with that where the whole set-up fails. */
  runtimeInstall?: string;
  checks: Check[];
}

const names = z.record(z.string(), z.unknown()).default({});
const manifestSchema = z.object({
  scripts: names,
  dependencies: names,
  devDependencies: names,
  workspaces: z.unknown().optional(),
});

/** The project's commands, from the config or else from the base's files. A change never chooses its own checks. */
export async function describeProject(base: Tree, config: Config): Promise<Project> {
  const detected = await detectNpm(base);
  const checks = config.checks ?? detected?.checks ?? [];
  return config.setup ? { setup: config.setup, checks } : { setup: [], ...detected, checks };
}

export function requireChecks(project: Project): Project {
  if (project.checks.length > 0) return project;
  throw new UserError(
    `No test command was found, so no change can be proved. List yours under "checks:" in ${CONFIG_PATHS[0]}, and what installs dependencies under "setup:".`,
  );
}

async function detectNpm(base: Tree): Promise<Project | undefined> {
  const files = new Set(await base.list());
  const text = await base.read("package.json");
  if (text === undefined || ["pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"].some((name) => files.has(name)))
    return undefined;

  const { scripts, dependencies, devDependencies, workspaces } = parseManifest(text);
  const install =
    files.has("package-lock.json") || files.has("npm-shrinkwrap.json") ? "npm ci" : "npm install --no-package-lock";
  const hasTests = typeof scripts.test === "string" && !scripts.test.includes("no test specified");
  const others = ["lint", "typecheck"].filter((name) => name in scripts).map((name) => `npm run ${name}`);
  return {
    setup:
      workspaces || Object.keys({ ...dependencies, ...devDependencies }).length > 0
        ? [{ command: install, dir: "." }]
        : [],
    safeInstall: { online: `${install} --ignore-scripts`, offline: "npm rebuild" },
    runtimeInstall: `${install} --ignore-scripts --omit=dev --legacy-peer-deps`,
    checks: checksSchema.parse(hasTests ? ["npm test", ...others] : []),
  };
}

function parseManifest(text: string) {
  try {
    return manifestSchema.parse(JSON.parse(text.trimStart()));
  } catch (error) {
    throw new UserError(`The base's package.json cannot be read: ${messageOf(error)}`);
  }
}
