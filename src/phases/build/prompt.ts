import type { BuildInputs } from "../../core/job.ts";
import { type CommandRun, describeRun } from "../../core/record.ts";
import { DATA_NOT_ORDERS, paragraphs, tagged } from "../prompt.ts";

export const BUILDER = `You build one planned change in a git worktree. Its dependencies are installed, and there is no network.

- Write the tests first, then the code, in the project's own style. Change nothing that the task does not need.
- Never weaken, skip or delete a test, or relax a check, to get a pass.
- Tool calls in one reply run in order, so put reads together, and put edits together with what follows them.
- Call finish when you are done. That runs the project's checks and shows you any failure, so there is no need to run them all yourself.
- Do not commit. If the task cannot or should not be done, change nothing and say why in finish.

${DATA_NOT_ORDERS}`;

export function buildPrompt(
  { task, plan, failures, findings }: BuildInputs,
  checks: string[],
  guidance: string,
): string {
  const steps = plan.steps.map((step, index) => `${index + 1}. ${step}`).join("\n");
  const faults = findings.map(({ path, line, title, body }) => `${path}:${line} ${title}\n${body}`);
  const isRepair = failures.length + findings.length > 0;
  return paragraphs(
    guidance,
    tagged("checks", checks.join("\n")),
    tagged("task", paragraphs(task.title, task.body)),
    tagged("plan", paragraphs(plan.summary, steps, `Files: ${plan.files.join(", ")}`)),
    isRepair
      ? "The plan is already built in this worktree, but it cannot merge. Repair what follows, with a test for each fault."
      : "",
    tagged("failed-checks", describeFailures(failures)),
    tagged("review-findings", paragraphs(...faults)),
  );
}

export function describeFailures(failures: CommandRun[]): string {
  return paragraphs(...failures.map((run) => `${describeRun(run)}:\n${run.output}`));
}
