import { z } from "zod";
import { ModelError } from "../../core/errors.ts";
import type { BuildInputs } from "../../core/job.ts";
import { needsApprovalToPush } from "../../core/paths.ts";
import { plannedPaths } from "../../core/plan.ts";
import { type CommandRun, failedCommands, type Outcome } from "../../core/record.ts";
import { assessRisk } from "../../core/risk.ts";
import { clip, inert, oneLine } from "../../core/text.ts";
import { editTools } from "../../models/edit-tools.ts";
import { converse } from "../../models/loop.ts";
import { listTool, readTools } from "../../models/read-tools.ts";
import { changedPaths, commitIfChanged } from "../../repo/commits.ts";
import { git } from "../../repo/git.ts";
import { mask } from "../../repo/secrets.ts";
import { commitFiles } from "../../repo/tree.ts";
import { withWorkspace } from "../../repo/workspace.ts";
import type { Context } from "../context.ts";
import { guidance, paragraphs } from "../prompt.ts";
import { BUILDER, buildPrompt, describeFailures } from "./prompt.ts";

const MAX_ROUNDS = 3;

export const NOTHING_BUILT = {
  summary: "",
  paths: [],
  heldDiff: "",
  rounds: [],
  stuck: null,
  walkthrough: "",
  tests: [],
  trailers: [],
  fixes: [],
};

const finishSchema = z.object({
  subject: z.string().min(1).describe("A commit subject for what you changed, at most 70 characters"),
  summary: z.string().describe("The commit's body: what changed and why, in a few sentences"),
});

/** Ends in one commit on `inputs.head`. Its own runs of the checks steer it; only the `check` phase is evidence. */
export async function build(inputs: BuildInputs, context: Context): Promise<Outcome<"build">> {
  const { repo, budget } = context;
  const planned = (inputs.plan ? plannedPaths(inputs.plan) : []).map((path) => ({ path, lines: 0 }));
  const model = context.models().pick("builder", assessRisk(planned, context.config).tier);
  const parent = inputs.head;
  return withWorkspace({ ...context, base: inputs.base, head: parent }, async (workspace) => {
    const rounds: CommandRun[][] = [];
    let tried: { head: string; summary: string } = { head: parent, summary: "" };
    let lastTree: string | undefined;
    let error: string | null = null;

    async function object({ subject, summary }: z.infer<typeof finishSchema>): Promise<string | undefined> {
      const tree = await workspace.writeTree();
      const message = paragraphs(clip(oneLine(subject), 72), summary.trim());
      tried = { head: await commitIfChanged(repo, tree, parent, `${inert(message)}\n`), summary };
      if (tried.head === parent || tree === lastTree) return undefined;
      lastTree = tree;
      const runs = await workspace.runChecks();
      rounds.push(runs);
      const failures = failedCommands(runs);
      if (failures.length === 0 || rounds.length === MAX_ROUNDS) return undefined;
      return `The checks failed. Repair the cause, then call finish again.\n\n${describeFailures(failures)}`;
    }

    try {
      await converse({
        model,
        budget,
        system: BUILDER,
        prompt: await buildPrompt(inputs, workspace, await guidance(commitFiles(repo, inputs.base))),
        tools: [...readTools(workspace.files), listTool(workspace.files), ...editTools(workspace)],
        finish: {
          name: "finish",
          description: "Run the project's checks, and commit if they pass.",
          input: finishSchema,
          object,
        },
        maxTurns: 60,
      });
    } catch (caught) {
      if (!(caught instanceof ModelError)) throw caught;
      error = caught.message;
    }

    const head = error ? parent : tried.head;
    const paths = await changedPaths(repo, parent, head);
    const held = paths.filter(needsApprovalToPush).map((path) => `:(literal)${path}`);
    const heldDiff =
      held.length > 0
        ? await mask(await git(repo, ["diff-tree", "-r", "-p", "--text", parent, head, "--", ...held]))
        : "";
    return {
      ...NOTHING_BUILT,
      phase: "build",
      base: parent,
      head,
      status: error ? "failed" : "complete",
      error,
      summary: tried.summary,
      paths,
      heldDiff,
      rounds,
    };
  });
}
