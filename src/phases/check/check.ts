import type { CheckInputs } from "../../core/job.ts";
import { notTried } from "../../core/proof.ts";
import { type CommandRun, failedCommands, type Outcome } from "../../core/record.ts";
import { mergeCommits } from "../../repo/commits.ts";
import { withWorkspace } from "../../repo/workspace.ts";
import type { Context } from "../context.ts";
import { runChecks } from "./run-checks.ts";

/** Runs the base's commands on a fresh checkout of what a merge would give. No model takes part. */
export async function check({ base, head }: CheckInputs, context: Context): Promise<Outcome<"check">> {
  const merged = await mergeCommits(context.repo, base, head);
  const commands = await withWorkspace({ ...context, base, head: merged }, runChecks);
  const proof = notTried("The tests were not run on the base.");
  return { phase: "check", base, head, status: "complete", error: null, sandboxed: context.sandbox, commands, proof };
}

/** The blocking checks that fail on `commit` as it stands. No model takes part, so this costs no money. */
export async function checkBase(commit: string, context: Context): Promise<CommandRun[]> {
  return failedCommands(await withWorkspace({ ...context, base: commit, head: commit }, runChecks));
}
