import type { Check } from "../../core/commands-config.ts";
import type { Trial } from "../../core/standing.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { type CheckRun, runOnce } from "./run-checks.ts";

export const isBlockingTest = ({ kind, blocking }: Check) => blocking && kind === "test";

/** Tests may run what a build made, so it is made again each time. Only the tests' own failure counts. */
export async function runTrial(workspace: Workspace, commit: string): Promise<Trial> {
  await workspace.checkout(commit);
  const runs: CheckRun[] = [];
  for (const check of workspace.project.checks)
    if (check.blocking && /^(test|build)$/.test(check.kind)) runs.push(await runOnce(workspace, check));
  return asTrial(testRuns(workspace, runs));
}

export function testRuns({ project }: Workspace, runs: CheckRun[]): CheckRun[] {
  const tests = project.checks.filter(isBlockingTest);
  return runs.filter((run) => tests.some(({ command, dir }) => command === run.command && dir === run.dir));
}

export function asTrial(runs: CheckRun[]): Trial {
  return {
    red: runs.some(
      ({ exitCode, results }) => exitCode !== 0 || (results.passed.length > 0 && results.failed.length > 0),
    ),
    failed: runs.flatMap(({ results }) => results.failed),
    // One runner's list says nothing of a test that another runs.
    passed: runs.every(({ results }) => results.passed.length > 0) ? runs.flatMap(({ results }) => results.passed) : [],
    ended: runs.some(({ results }) => results.ended),
  };
}
