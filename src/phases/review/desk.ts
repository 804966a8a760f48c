import type { ChangedFile } from "../../core/diff.ts";
import { UserError } from "../../core/errors.ts";
import type { ReviewInputs } from "../../core/job.ts";
import type { Note } from "../../core/note.ts";
import type { Tier } from "../../core/record.ts";
import { reviewersFor } from "../../core/risk.ts";
import type { Model } from "../../models/model.ts";
import { readTools } from "../../models/read-tools.ts";
import type { Tool } from "../../models/tool.ts";
import { mask } from "../../repo/secrets.ts";
import { commitFiles, type Tree } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import type { Context } from "../context.ts";
import { readInstructions } from "./instructions.ts";
import { packetSize } from "./packets.ts";
import { cutIntoPieces, type Piece } from "./pieces.ts";
import { findPointers, type Pointers } from "./pointers.ts";
import type { Scope } from "./scope.ts";

/** All that the models of one review work from. */
export interface Desk extends Context {
  tier: Tier;
  panel: Model[];
  files: ChangedFile[];
  pieces: Piece[];
  pointers: Pointers;
  /** By path. */
  instructions: Map<string, string[]>;
  intent: string;
  hearsay: NonNullable<ReviewInputs["hearsay"]>;
  head: Tree;
  tools: Tool[];
  /** Oldest first. */
  notes: Note[];
  /** Present where the change's code may run. It is set up at the first call. */
  workspace?: () => Promise<Workspace>;
}

export async function openDesk(
  inputs: ReviewInputs,
  scope: Scope,
  context: Context,
  workspace?: Desk["workspace"],
): Promise<Desk> {
  const { repo, config } = context;
  const { tier } = scope.risk;
  const roster = context.models();
  const panel = roster.reviewers(tier, reviewersFor[tier], inputs.built ? [roster.pick("builder", tier).family] : []);
  const [base, head] = [commitFiles(repo, inputs.base), commitFiles(repo, inputs.head)];
  const maxSize = Math.min(16_000, ...panel.map(({ contextTokens }) => packetSize(contextTokens) / 2));
  const [pieces, instructions] = await Promise.all([
    cutIntoPieces(scope.included, head, maxSize),
    readInstructions(scope.included, inputs.whole ? head : base, config),
    // Loaded now, while git is at work.
    ...panel.map(({ connection }) => connection.load()),
  ]);

  async function elsewhere(name: string): Promise<Tree> {
    if (name === "base") return base;
    if (name === "head") return head;
    const installed = context.installed ?? (await workspace?.())?.installed;
    if (!installed) throw new UserError("Dependencies are not installed for this review.");
    return (await import("../../repo/dependencies.ts")).dependencyFiles(installed, name);
  }

  return {
    ...context,
    tier,
    panel,
    files: scope.changed,
    pieces,
    pointers: await findPointers(pieces, head),
    instructions,
    intent: await mask(inputs.intent),
    head,
    hearsay: inputs.hearsay ?? [],
    tools: readTools(head, elsewhere),
    notes: inputs.notes ?? [],
    workspace,
  };
}
