import { type Claim, describeComparison } from "../../core/experiment.ts";
import { type Metric, unitOf } from "../../core/metrics-config.ts";
import { belongsToTests } from "../../core/paths.ts";
import type { Proof } from "../../core/proof.ts";
import { listSome } from "../../core/text.ts";
import { overlay } from "../../repo/overlay.ts";
import { readTestChanges, sidesOf } from "../../repo/test-changes.ts";
import { type Workspace, withWorkspace } from "../../repo/workspace.ts";
import type { Context } from "../context.ts";
import { compareCommits } from "./measure.ts";
import { type Candidate, editsToMetric } from "./metric-files.ts";
import { isBlockingTest, runTrial } from "./run-trial.ts";
import { planTrials } from "./trials.ts";

/** Measures the head against the base afresh. Nothing that the build measured counts. */
export async function testClaim(candidate: Candidate, metric: Metric, context: Context): Promise<Claim> {
  const { base, head } = candidate;
  const edits = await editsToMetric(candidate, metric);
  if (edits.length > 0)
    return { holds: false, text: `The change edits the metric itself: ${listSome(edits)}.`, comparison: null };
  context.log(`check: measuring ${metric.name} against the base`);
  // Not the checks' workspace, in which the head's code has run and may have left something for the base to find.
  const comparison = await withWorkspace({ ...context, base, head }, (workspace) =>
    compareCommits(workspace, metric, { before: base, after: head }),
  );
  const verdict = comparison.gained ? "The gain is confirmed" : `No gain of over ${metric.minGain}% is confirmed`;
  const text = `${verdict}: measured again, ${metric.name} went from ${describeComparison(comparison, unitOf(metric))}.`;
  return { holds: comparison.gained, text, comparison };
}

/** A change that only makes code better at something has no test that could fail first. */
export async function proofByGain(candidate: Candidate, workspace: Workspace): Promise<Proof | undefined> {
  if (!workspace.project.checks.some(isBlockingTest) || (await editedTests(candidate)).length > 0) return undefined;
  if (await isOutOfTestsReach(candidate, workspace)) return undefined;
  return { state: "measured", reason: "The metric gained, and the base's tests pass unchanged.", tests: [] };
}

/** Where the base's tests pass even with the changed functions emptied, their pass says nothing of the behaviour. */
async function isOutOfTestsReach({ repo, base, head, changed }: Candidate, workspace: Workspace): Promise<boolean> {
  const { emptied, untouched } = await planTrials(changed, base, sidesOf(repo, base, head));
  if (emptied.size === 0) return false;
  const oldTests = [...untouched].filter(([path]) => belongsToTests(path));
  return !(await runTrial(workspace, await overlay(repo, head, new Map([...oldTests, ...emptied])))).red;
}

export async function editedTests({ repo, base, head, changed }: Candidate): Promise<string[]> {
  const changes = await readTestChanges(changed, sidesOf(repo, base, head), { named: false });
  return changes.filter(({ edited }) => edited).map(({ file }) => file.oldPath);
}
