import { trimFailure } from "../../core/failure.ts";
import type { CommandRun } from "../../core/record.ts";
import type { Workspace } from "../../repo/workspace.ts";

/** Runs the project's checks on the worktree as it stands. Tests that fail get one more try. */
export async function runChecks(workspace: Workspace): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  for (const check of workspace.project.checks) {
    const first = await workspace.runCheck(check);
    const flaky = !!first.exitCode && check.kind === "test" && (await workspace.runCheck(check)).exitCode === 0;
    runs.push({ ...first, flaky, exitCode: flaky ? 0 : first.exitCode, output: trimFailure(first.output) });
  }
  return runs;
}
