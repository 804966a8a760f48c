import { posix } from "node:path";
import type { Check } from "../../core/commands-config.ts";
import { changedCoverage, shortfall } from "../../core/coverage.ts";
import type { ChangedFile } from "../../core/diff.ts";
import { trimFailure } from "../../core/failure.ts";
import type { CommandRun } from "../../core/record.ts";
import { readTestOutput, type TestResults } from "../../core/test-output.ts";
import { clip, count, listSome } from "../../core/text.ts";
import { parseJunit, parseLcov, watchReports } from "../../repo/reports.ts";
import { mask } from "../../repo/secrets.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { importReports } from "./sarif-reports.ts";

const MAX_NAMED = 20;

/** A record keeps only the `CommandRun`. */
export interface CheckRun extends CommandRun {
  results: TestResults;
}

/**
 * Runs the project's checks on the worktree as it stands. Tests that fail get one more try.
 * With `changed`, a check's demand for coverage is held against those lines.
 */
export async function runChecks(workspace: Workspace, changed?: ChangedFile[]): Promise<CheckRun[]> {
  const runs: CheckRun[] = [];
  for (const check of workspace.project.checks) {
    const first = await runOnce(workspace, check, changed);
    const second = check.kind === "test" && first.exitCode ? await runOnce(workspace, check, changed) : undefined;
    const { output, failedTests } = first;
    runs.push(second?.exitCode === 0 ? { ...second, flaky: true, output, failedTests } : first);
  }
  return runs;
}

export async function runOnce(workspace: Workspace, check: Check, changed?: ChangedFile[]): Promise<CheckRun> {
  const root = workspace.installed.dir;
  const watch = (report?: string) => report && watchReports(root, posix.join(check.dir, report));
  const [junitReports, lcovReports, sarifReports] = await Promise.all(
    [check.junit, changed && check.lcov, changed && check.sarif].map(watch),
  );
  const run = await workspace.runCheck(check);

  const junit = junitReports ? parseJunit(await junitReports()) : undefined;
  const results = junit ?? readTestOutput(run.output);
  const hits = lcovReports ? parseLcov(await lcovReports(), root, check.dir) : undefined;
  const coverage = changed && hits?.size ? changedCoverage(changed, hits, check.dir) : undefined;
  const sarif =
    changed && sarifReports ? await importReports(await sarifReports(), check, workspace, changed) : undefined;
  const named = run.exitCode !== 0 ? results.failed : [...(junit?.failed ?? []), ...(junit?.flaky ?? [])];
  const failedTests = await Promise.all(named.slice(0, MAX_NAMED).map(async (name) => clip(await mask(name), 200)));

  const unmet = [
    check.junit && !junit && `it wrote no JUnit report of any test at ${check.junit}`,
    junit?.failed.length && `its report has ${count(junit.failed.length, "failed test")}: ${listSome(failedTests)}`,
    check.coverage !== undefined && hits?.size === 0 && `it wrote no LCOV report at ${check.lcov}`,
    check.coverage !== undefined && coverage && shortfall(coverage, check.coverage),
    sarif?.fault,
  ].find((problem) => typeof problem === "string");
  return {
    ...run,
    results,
    failedTests,
    reported: sarif?.results,
    flaky: run.exitCode === 0 && !!junit?.flaky.length,
    output: trimFailure(run.output),
    unmet: run.exitCode === 0 ? unmet : undefined,
    coverage: coverage && { covered: coverage.covered, total: coverage.covered + coverage.missed.length },
  };
}
