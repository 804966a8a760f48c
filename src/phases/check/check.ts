import type { CheckInputs } from "../../core/job.ts";
import { findMetric } from "../../core/metric.ts";
import { notTried } from "../../core/proof.ts";
import { type CommandRun, failedCommands, type Outcome } from "../../core/record.ts";
import { readChange } from "../../repo/change.ts";
import { mergeCommits } from "../../repo/commits.ts";
import { overlay } from "../../repo/overlay.ts";
import { withWorkspace } from "../../repo/workspace.ts";
import type { Context } from "../context.ts";
import { baseSettings } from "./base-settings.ts";
import { proofByGain, testClaim } from "./claim.ts";
import { proveTests } from "./prove.ts";
import { runChecks } from "./run-checks.ts";

/** Runs the base's commands on a fresh checkout of what a merge would give. No model takes part. */
export async function check({ base, head, metric: name }: CheckInputs, context: Context): Promise<Outcome<"check">> {
  const { repo, log } = context;
  const metric = name === undefined ? undefined : findMetric(context.config, name);
  const merged = await mergeCommits(repo, base, head);
  const changed = await readChange(repo, base, merged);
  const common = { phase: "check", base, head, status: "complete", error: null, sandboxed: context.sandbox } as const;
  return withWorkspace({ ...context, base, head: merged }, async (workspace) => {
    const commands = await runChecks(workspace, changed);
    const restored = await baseSettings(repo, { base, head: merged }, changed, workspace.project.checks);
    const judged = failedCommands(commands).length > 0 ? merged : await overlay(repo, merged, restored);
    let runs = commands;
    if (judged !== merged) {
      log("check: again, with the base's settings");
      await workspace.checkout(judged);
      runs = await runChecks(workspace, changed);
    }
    const settings = { paths: [...restored.keys()], failures: judged === merged ? [] : failedCommands(runs) };
    const subject = { repo, base, head: merged, changed };
    const claim =
      metric && failedCommands(commands).length === 0 ? await testClaim(subject, metric, context) : undefined;
    const found = { ...common, commands, settings, claim };
    if (claim?.holds === false) return { ...found, proof: notTried("The claim must hold first.") };
    if (merged !== head) return { ...found, proof: notTried("The proof on the branch's own base stands.") };
    const byGain = claim && (await proofByGain({ ...subject, head: judged }, workspace));
    return { ...found, proof: byGain ?? (await proveTests(workspace, { repo, base, head: judged, runs, log })) };
  });
}

/** The blocking checks that fail on `commit` as it stands. No model takes part, so this costs no money. */
export async function checkBase(commit: string, context: Context): Promise<CommandRun[]> {
  return failedCommands(await withWorkspace({ ...context, base: commit, head: commit }, runChecks));
}
