import type { CheckInputs } from "../../core/job.ts";
import type { Outcome } from "../../core/record.ts";
import { mergeCommits } from "../../repo/commits.ts";
import { withWorkspace } from "../../repo/workspace.ts";
import type { Context } from "../context.ts";

/** Runs the base's commands on a fresh checkout of what a merge would give. No model takes part. */
export async function check({ base, head }: CheckInputs, context: Context): Promise<Outcome<"check">> {
  const merged = await mergeCommits(context.repo, base, head);
  const commands = await withWorkspace({ ...context, base, head: merged }, (workspace) => workspace.runChecks());
  return { phase: "check", base, head, status: "complete", error: null, sandboxed: context.sandbox, commands };
}
