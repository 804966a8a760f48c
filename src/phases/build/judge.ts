import { UserError } from "../../core/errors.ts";
import { findMetric } from "../../core/metric.ts";
import { isProse } from "../../core/paths.ts";
import { readChange } from "../../repo/change.ts";
import { changedPaths } from "../../repo/commits.ts";
import { commitFiles } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { editsToMetric } from "../check/metric-files.ts";
import { proveTests } from "../check/prove.ts";
import { type CheckRun, runChecks } from "../check/run-checks.ts";
import { isBlockingTest } from "../check/run-trial.ts";
import { faultsInNamedTests, type NamedTest } from "./account.ts";
import type { Site } from "./site.ts";

/** The checks as the `check` phase will run them, coverage included. The worktree holds `commit`'s files. */
export async function checksOn({ repo, inputs }: Site, workspace: Workspace, commit: string): Promise<CheckRun[]> {
  const demandsCoverage = workspace.project.checks.some(({ coverage }) => coverage !== undefined);
  return runChecks(workspace, demandsCoverage ? await readChange(repo, inputs.base, commit) : undefined);
}

/** Where a follow-up to an experiment edits its metric. */
export async function lockedEdits({ repo, config, inputs: { base, plan } }: Site, head: string): Promise<string[]> {
  if (plan?.metric === undefined) return [];
  return editsToMetric(
    { repo, base, head, changed: await readChange(repo, base, head) },
    findMetric(config, plan.metric),
  );
}

interface Claim {
  base: string;
  head: string;
  runs: CheckRun[];
  criteria: string[];
  tests: NamedTest[];
}

/** What the builder should hear about passing work. It is advice: the `check` phase and the gate judge the result. */
export async function doubtsAboutTests({ repo, log }: Site, workspace: Workspace, claim: Claim): Promise<string[]> {
  const { base, head, runs } = claim;
  if ((await changedPaths(repo, base, head)).every((path) => isProse(path))) return [];
  const doubts = await faultsInNamedTests(claim.tests, claim.criteria, commitFiles(repo, head));
  if (!workspace.project.checks.some(isBlockingTest)) return doubts;
  try {
    const { state, reason, tests } = await proveTests(workspace, { repo, base, head, runs, log, quick: true });
    const isBuildersDoing = state === "unproved" && !tests.some(({ standing }) => standing === "unknown");
    if (isBuildersDoing) doubts.push(reason);
    // The builder goes back to work, and must not find one of the proof's versions there.
    if (doubts.length > 0) await workspace.checkout(head);
    return doubts;
  } catch (error) {
    // The worktree may now be anywhere, so the builder must not go back to it.
    if (error instanceof UserError) return [];
    throw error;
  }
}
