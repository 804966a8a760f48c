import { stringify } from "yaml";
import { z } from "zod";
import type { Plan } from "./plan.ts";
import { completePlan, draftSchema, planFlaws, unknownKey } from "./plan-draft.ts";
import { readYaml, wrongValue } from "./yaml.ts";

const HEADING = `# Edit this as you like, then build it: pullproof run --plan <this file>
# Each requirement needs a criterion and a task. A task starts when those in its "after" are done.
`;

const shape = { ...draftSchema.shape, request: z.string().trim().optional() };
const fileSchema = z.strictObject(shape, { error: unknownKey(Object.keys(shape)) });

/** `request` is the task in the words that it was given in. */
export function formatPlanFile(plan: Plan, request: string): string {
  const omitEmpty = (_key: unknown, value: unknown) => (Array.isArray(value) && value.length === 0 ? undefined : value);
  return HEADING + stringify({ ...plan, request }, omitEmpty, { lineWidth: 0, aliasDuplicateObjects: false });
}

export function parsePlanFile(source: string, file: string): { plan: Plan; request: string } {
  const { value, refuse } = readYaml(source, file, { isProse: true });
  const { data, error } = fileSchema.safeParse(value ?? {});
  if (error) {
    throw refuse(
      error.issues.map((issue) =>
        issue.code === "unrecognized_keys"
          ? { path: [...issue.path, ...issue.keys.slice(0, 1)], message: issue.message }
          : wrongValue(issue),
      ),
    );
  }
  const plan = completePlan(data);
  const open = { path: ["questions"], message: "Settle these questions in the plan, and delete them." };
  const mistakes = plan.questions.length > 0 ? [open] : planFlaws(plan);
  if (mistakes.length > 0) throw refuse(mistakes);
  return { plan, request: data.request || plan.title };
}
