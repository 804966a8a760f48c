import { posix } from "node:path";
import { z } from "zod";
import type { Plan } from "./plan.ts";
import type { Mistake } from "./yaml.ts";

const MAX_TASKS = 20;

const text = z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string().trim().min(1));
const optional = z.preprocess((value) => value || undefined, text.optional());
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (value ? [value].flat() : []), z.array(item)).optional();
export const unknownKey = (known: string[]) => (issue: z.core.$ZodRawIssue) =>
  issue.code === "unrecognized_keys"
    ? `unknown key "${issue.keys.join('", "')}". The keys here are ${known.join(", ")}.`
    : undefined;
const entry = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(
    (value) => (typeof value === "string" && "text" in shape ? { text: value } : value),
    z.strictObject({ id: optional, ...shape }, { error: unknownKey(["id", ...Object.keys(shape)]) }),
  );

/** A plan as a model or a person writes it. Ids, empty lists and links that can go only one way may be left out. */
export const draftSchema = z.object({
  title: text.describe("A commit subject of at most 70 characters"),
  summary: text.describe("What will change and why, in one to three sentences"),
  requirements: listOf(entry({ text })),
  criteria: listOf(entry({ requirement: optional.describe("Its id"), given: text, when: text, then: text })),
  tasks: listOf(
    entry({
      text,
      files: listOf(text).describe("Every file to add, change or delete"),
      after: listOf(text).describe("Ids of the tasks that it needs"),
      requirements: listOf(text).describe("Their ids"),
    }),
  ),
  risks: listOf(text),
  questions: listOf(text),
});

export type Draft = z.infer<typeof draftSchema>;

export function completePlan(draft: Draft): Plan {
  const requirements = numbered("R", draft.requirements).map(({ id, text }) => ({ id, text }));
  const ids = requirements.map(({ id }) => id);
  const criteria = numbered("C", draft.criteria).map((it) => ({
    id: it.id,
    requirement: it.requirement ?? (ids.length === 1 ? ids.join() : ""),
    given: it.given.replace(/^given\s+/i, ""),
    when: it.when.replace(/^when\s+/i, ""),
    then: it.then.replace(/^then\s+/i, ""),
  }));
  const tasks = numbered("T", draft.tasks).map(({ id, text, files = [], after = [], requirements = [] }, _, all) => ({
    id,
    text,
    files: files.map((file) => posix.normalize(file.replaceAll("\\", "/"))),
    after,
    requirements: requirements.length === 0 && (all.length === 1 || ids.length === 1) ? ids : requirements,
  }));
  const [risks = [], questions = []] = [draft.risks, draft.questions].map((lines) =>
    lines?.filter((line) => !/^(none|n\/a)\.?$/i.test(line)),
  );
  return { title: draft.title, summary: draft.summary, requirements, criteria, tasks, risks, questions };
}

function numbered<Item extends { id?: string }>(prefix: string, items: Item[] = []): (Item & { id: string })[] {
  return items.map((item, index) => ({ ...item, id: item.id ?? `${prefix}${index + 1}` }));
}

/** Why a plan cannot be built. */
export function planFlaws(plan: Plan): Mistake[] {
  const { requirements, criteria, tasks } = plan;
  const flaws: Mistake[] = [];
  const flaw = (message: string, ...path: PropertyKey[]) => flaws.push({ path, message });
  const refer = (to: "requirements" | "tasks", from: string, id: string, ...path: PropertyKey[]) => {
    const ids = plan[to].map((item) => item.id);
    if (!ids.includes(id))
      flaw(`${from} names ${id ? `"${id}", which is ` : ""}none of the ${to} (${ids.join(", ") || "none"}).`, ...path);
  };

  if (tasks.length === 0) flaw("The plan has no task.", "tasks");
  if (tasks.length > MAX_TASKS) flaw(`The plan has over ${MAX_TASKS} tasks. Join some.`, "tasks");
  if (tasks.length > 1 && requirements.length === 0) flaw("A plan with several tasks needs requirements.", "tasks");
  for (const part of ["requirements", "criteria", "tasks"] as const) {
    const ids = plan[part].map(({ id }) => id);
    for (const [index, id] of ids.entries())
      if (ids.indexOf(id) < index) flaw(`Two ${part} have the id ${id}.`, part, index);
  }
  for (const [index, { id }] of requirements.entries()) {
    if (!criteria.some(({ requirement }) => requirement === id)) flaw(`${id} has no criterion.`, "requirements", index);
    if (!tasks.some((task) => task.requirements.includes(id)))
      flaw(`No task lists ${id} among its requirements.`, "requirements", index);
  }
  for (const [index, { id, requirement }] of criteria.entries())
    refer("requirements", id, requirement, "criteria", index, "requirement");
  for (const [index, task] of tasks.entries()) {
    for (const id of task.requirements) refer("requirements", task.id, id, "tasks", index, "requirements");
    for (const id of task.after) refer("tasks", task.id, id, "tasks", index, "after");
    if (task.files.length === 0) flaw(`${task.id} lists no files.`, "tasks", index);
    for (const [place, file] of task.files.entries())
      if (/^(\/|[a-z]:\/|\.\.(\/|$)|\.\/?$|\.git(\/|$))/i.test(file))
        flaw(`${file} is not a file's path from the repository's root.`, "tasks", index, "files", place);
    if (awaitedBy(task.after, plan).has(task.id))
      flaw(`${task.id} waits for itself, through "after". Break the cycle.`, "tasks", index, "after");
  }
  return flaws;
}

function awaitedBy(after: string[], { tasks }: Plan): Set<string> {
  const awaited = new Set(after);
  for (const id of awaited) for (const next of tasks.find((task) => task.id === id)?.after ?? []) awaited.add(next);
  return awaited;
}
