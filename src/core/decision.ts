import { namesId } from "./command.ts";
import { type Cost, sumCosts } from "./cost.ts";
import type { Errand, Facts, Reason } from "./facts.ts";
import type { Evidence, Gate } from "./gate.ts";
import type { Inputs, Job } from "./job.ts";
import type { Place } from "./line.ts";
import type { Plan } from "./plan.ts";
import { type Progress, track } from "./progress.ts";
import type { AskRecord, BuildRecord, ReviewRecord } from "./record.ts";
import type { Remark } from "./remark.ts";
import type { Merge, Shipment } from "./shipping.ts";
import { shortId } from "./text.ts";

export type Step =
  | { kind: "run"; job: Job; cap: Cost; errand?: Errand }
  | { kind: "commit"; build: BuildRecord }
  | { kind: "open"; plan: Plan; draft: boolean }
  | { kind: "draft" | "ready" }
  | { kind: "dequeue" }
  | { kind: "revert"; merge: Merge }
  | { kind: "merge"; gate: Gate };

/** What came of some remarks. Each is answered once, and is then no longer among the facts. */
export type Answer = { remarks: Remark[] } & (
  | { kind: "built"; record: BuildRecord }
  | { kind: "heard"; record: ReviewRecord }
  | { kind: "asked"; record: AskRecord; site: string }
  | { kind: "declined"; text: string }
  | { kind: "status" }
);

export interface Decision extends Evidence {
  steps: Step[];
  running: Job[];
  /** What stops the work, and the way out. */
  holds: Reason[];
  answers: Answer[];
  build?: BuildRecord;
  gate?: Gate;
  /** The verdict on the merge queue's commit. */
  groupGate?: Gate;
  place?: Place["state"];
  shipments?: Shipment[];
  /** Set when the base is to be merged into our own branch, because the branch rules ask for that. */
  update?: boolean;
}

/** Notes in the decision what the job needs, and returns where it stands. */
export function pursue<I extends Inputs>(
  facts: Facts,
  decision: Decision,
  inputs: I,
  errand?: Errand,
): Progress<I["phase"]> {
  const progress = track(facts, inputs, reservedBy(decision));
  if (progress.state === "due") decision.steps.push({ kind: "run", job: progress.job, cap: progress.cap, errand });
  if (progress.state === "running") decision.running.push(progress.job);
  if ("hold" in progress && progress.hold) decision.holds.push(progress.hold);
  return progress;
}

export function reservedBy({ steps }: Decision): Cost {
  return sumCosts(steps.flatMap((step) => (step.kind === "run" ? [step.cap] : [])));
}

export function hold(decision: Decision, reason: Reason): undefined {
  decision.holds.push(reason);
}

export function isApproved({ commands }: Facts, id: string): boolean {
  return commands.some((command) => command.name === "approve" && namesId(command, id));
}

/** Whether a writer has approved `id`. Until then the work is held, with the command that does it. */
export function awaitApproval(facts: Facts, decision: Decision, id: string, reason: Reason): boolean {
  if (isApproved(facts, id)) return true;
  hold(decision, { ...reason, command: `/pullproof approve ${shortId(id)}` });
  return false;
}
