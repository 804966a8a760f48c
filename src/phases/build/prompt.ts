import { describeStep } from "../../core/commands-config.ts";
import type { BuildInputs } from "../../core/job.ts";
import { plannedPaths, planText } from "../../core/plan.ts";
import { type CommandRun, describeRun } from "../../core/record.ts";
import type { Tree } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { DATA_NOT_ORDERS, paragraphs, tagged } from "../prompt.ts";

const SHOWN_CHARACTERS = 30_000;

export const BUILDER = `You build one planned change in a git worktree. Its dependencies are installed, and there is no network.

- Write tests that fail without the change, and the code that passes them, in the project's own style. Change nothing that the task does not need.
- Never weaken, skip or delete a test, or relax a check, to get a pass.
- Tool calls in one reply run in order, so put reads together, and put edits together with what follows them.
- Call finish when you are done. That runs the project's checks and shows you any failure, so there is no need to run them all yourself.
- Leave git to finish. If the task cannot or should not be done, change nothing, and say why in its summary.

${DATA_NOT_ORDERS}`;

export async function buildPrompt(
  { task, plan, failures, findings }: BuildInputs,
  { project, files }: Workspace,
  guidance: string,
): Promise<string> {
  const faults = findings.map(({ path, line, title, body }) => `${path}:${line} ${title}\n${body}`);
  const isRepair = failures.length + findings.length > 0;
  return paragraphs(
    guidance,
    tagged("checks", project.checks.map(describeStep).join("\n")),
    tagged("task", paragraphs(task.title, task.body)),
    plan ? tagged("plan", planText(plan)) : "",
    await plannedFiles(plan ? plannedPaths(plan) : [], files),
    isRepair
      ? "The plan is already built in this worktree, but it cannot merge. Repair what follows, with a test for each fault."
      : "",
    tagged("failed-checks", describeFailures(failures)),
    tagged("review-findings", paragraphs(...faults)),
  );
}

/** A builder's first turn would go on reading these, so those that fit come with the task. */
async function plannedFiles(paths: string[], tree: Tree): Promise<string> {
  const shown: string[] = [];
  let room = SHOWN_CHARACTERS;
  for (const path of new Set(paths)) {
    const text = await tree.read(path).catch(() => undefined);
    if (text === undefined || text.length > room) continue;
    room -= text.length;
    shown.push(`=== ${path}\n${text}`);
  }
  return tagged("current-files", shown.join("\n"));
}

export function describeFailures(failures: CommandRun[]): string {
  return paragraphs(...failures.map((run) => `${describeRun(run)}:\n${run.output}`));
}
