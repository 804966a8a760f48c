import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { type Triggers, triggersOf } from "../../core/triggers.ts";
import { WORKFLOWS } from "../../github/names.ts";
import type { Repo } from "../../repo/git.ts";

// Only what set-up reads. Whether the rest is valid is GitHub's business.
const text = z.union([z.string(), z.number(), z.boolean()]).transform(String).optional().catch(undefined);
const table = z.record(z.string(), z.unknown()).catch({});

const steps = z
  .array(
    z
      .object({ name: text, if: text, uses: text, run: text, "continue-on-error": text, with: table, env: table })
      .catch({ with: {}, env: {} }),
  )
  .catch([]);

const jobSchema = z.object({
  name: text,
  if: text,
  needs: z.preprocess((value) => [value ?? []].flat(), z.array(z.string())).catch([]),
  uses: text,
  with: table,
  env: table,
  services: z.record(z.string(), table).catch({}),
  strategy: table,
  permissions: z.unknown().optional(),
  environment: z.unknown().optional(),
  container: z.unknown().optional(),
  secrets: z.unknown().optional(),
  "runs-on": z.unknown().optional(),
  "continue-on-error": text,
  steps,
});

const definitionSchema = z.object({
  name: text,
  "run-name": text,
  "cache-mode": text,
  on: z.unknown(),
  env: table,
  permissions: z.unknown().optional(),
  jobs: z.record(z.string(), jobSchema),
});

export type Step = z.infer<typeof steps>[number];
export type Job = z.infer<typeof jobSchema>;

export interface Workflow extends z.infer<typeof definitionSchema> {
  file: string;
  /** As GitHub shows it: the file's path, if it gives none. */
  name: string;
  triggers: Triggers;
}

export function parseWorkflow(file: string, source: string): Workflow {
  const definition = definitionSchema.safeParse(parse(source, { logLevel: "error" })).data;
  if (!definition) throw new Error('It needs "on" and "jobs".');
  return { ...definition, file, name: definition.name || `${WORKFLOWS}/${file}`, triggers: triggersOf(definition.on) };
}

/** Those in the working tree. */
export async function readWorkflows(repo: Repo) {
  const folder = path.join(repo.dir, WORKFLOWS);
  const workflows: Workflow[] = [];
  const unreadable: { file: string; cause: string }[] = [];
  for (const file of (await readdir(folder).catch(() => [])).filter((name) => /\.ya?ml$/.test(name)).sort()) {
    try {
      workflows.push(parseWorkflow(file, await readFile(path.join(folder, file), "utf8")));
    } catch (error) {
      unreadable.push({ file, cause: messageOf(error).replace(/:?\n.*/s, ".") });
    }
  }
  return { workflows, unreadable };
}

const actionSchema = z.object({ inputs: z.record(z.string(), table).catch({}), runs: z.object({ steps }) });

/** The composite action in a folder of the repository, if there is one. */
export async function readAction(repo: Repo, folder: string): Promise<z.infer<typeof actionSchema> | undefined> {
  const read = async (name: string) =>
    actionSchema.parse(parse(await readFile(path.join(repo.dir, folder, name), "utf8")));
  return Promise.any([read("action.yml"), read("action.yaml")]).catch(() => undefined);
}

/** An action's name without its version, in the one case that GitHub compares it in. */
export const actionOf = ({ uses = "" }: Pick<Step, "uses">) => uses.replace(/@.*/, "").toLowerCase();

export const isOurs = (step: Step) => /(^|\/)pullproof$/.test(actionOf(step));
export const jobUsingUs = ({ jobs }: Workflow) => Object.values(jobs).find(({ steps }) => steps.some(isOurs));

/** The variables that Pullproof's step gets. */
export function envOf(workflow: Workflow, job: Job | undefined): Record<string, unknown> {
  return { ...workflow.env, ...job?.env, ...job?.steps.find(isOurs)?.env };
}

const LEVELS = ["none", "read", "write"];

/** A job's right to a scope: 0 for none, 1 to read and 2 to write. */
export function levelOf(workflow: Workflow, job: Job, scope: string): number {
  const given = job.permissions ?? workflow.permissions;
  const level = typeof given === "string" ? given.replace("-all", "") : (given as Record<string, string>)?.[scope];
  return Math.max(0, LEVELS.indexOf(level ?? "none"));
}
