import type { PlanInputs } from "../../core/job.ts";
import { firstOf } from "../../models/read-tools.ts";
import { DATA_NOT_ORDERS, paragraphs, tagged } from "../prompt.ts";

export const PLANNER = `You plan one change to a repository. Another engineer builds it from your plan, with no network, so no new dependency can be installed.

Read the code that the task touches and its tests, then call plan. Make independent tool calls in one reply.
- Plan the smallest change that does the whole task, in the project's own style. Name the functions and files.
- Say which tests to add, and what they assert. Include the docs and types that the change outdates. The checks run by themselves afterwards, so leave them out.
- Ask a question only if the task cannot be done without the answer. Otherwise choose what users would expect, and say so.

${DATA_NOT_ORDERS}`;

export function planPrompt({ task }: PlanInputs, files: string[], checks: string[], guidance: string): string {
  const byDepth = files.toSorted((a, b) => a.split("/").length - b.split("/").length);
  return paragraphs(
    guidance,
    tagged("files", firstOf(byDepth, 150)),
    tagged("checks", checks.join("\n")),
    tagged("task", paragraphs(task.title, task.body)),
  );
}
