import { namesId } from "./command.ts";
import type { Cost } from "./cost.ts";
import { applyDismissals } from "./dismissal.ts";
import type { Change, Facts, Pull, Reason, Task } from "./facts.ts";
import { type Evidence, type Gate, gate, reliesOnOwnCi } from "./gate.ts";
import type { BuildInputs, Inputs, Job } from "./job.ts";
import { needsApprovalToPush } from "./paths.ts";
import type { Plan } from "./plan.ts";
import { type Progress, RETRY, retryAskedSince, track } from "./progress.ts";
import { type BuildRecord, failedCommands, type PlanRecord, passed } from "./record.ts";
import { keepBlockers, reviewInputs, whyNotReviewed } from "./review-order.ts";
import { count, digest, listSome, shortId } from "./text.ts";

export type Step =
  | { kind: "run"; job: Job; cap: Cost }
  | { kind: "commit"; build: BuildRecord }
  | { kind: "open"; plan: Plan }
  | { kind: "merge"; gate: Gate };

export interface Decision extends Evidence {
  steps: Step[];
  running: Job[];
  /** What stops the work, and the way out. */
  holds: Reason[];
  plan?: PlanRecord;
  build?: BuildRecord;
  gate?: Gate;
}

type Planned = PlanRecord & { plan: Plan };

/** The one place that says what happens next, for the App, the control workflow and the CLI. */
export function decide(facts: Facts): Decision {
  const decision: Decision = { steps: [], running: [], holds: [] };
  const { task, change, pull } = facts;
  const planned = task && approvedPlan(facts, task, decision);

  if (task && !change) {
    if (planned) build(facts, decision, planned, { head: task.start, failures: [], findings: [] });
  } else if (task?.remote && !pull) {
    if (planned) decision.steps.push({ kind: "open", plan: planned.plan });
  } else if (change) {
    const settled = gatherEvidence(facts, change, decision);
    if (planned && settled) repair(facts, change, decision, planned);
    judge(facts, change, decision);
  }
  if (!facts.hold) return decision;
  const gate =
    decision.gate && facts.hold.state === "fail" ? { ...decision.gate, state: facts.hold.state } : decision.gate;
  return { ...decision, gate, steps: [], running: [], holds: [facts.hold] };
}

/** Notes in the decision what the job needs, and returns where it stands. */
function pursue<I extends Inputs>(facts: Facts, decision: Decision, inputs: I): Progress<I["phase"]> {
  const progress = track(facts, inputs);
  if (progress.state === "due") decision.steps.push({ kind: "run", job: progress.job, cap: progress.cap });
  if (progress.state === "running") decision.running.push(progress.job);
  if (progress.state === "held") decision.holds.push(progress.hold);
  return progress;
}

function hold(decision: Decision, reason: Reason): undefined {
  decision.holds.push(reason);
}

function approvedPlan(facts: Facts, task: Task, decision: Decision): Planned | undefined {
  const { title, body, textHash, start, feedback, given } = task;
  const { record } = pursue(facts, decision, {
    phase: "plan",
    base: start,
    head: start,
    task: { title, body },
    textHash,
    feedback,
    given,
  });
  decision.plan = record;
  if (!record) return undefined;
  const { plan, risk } = record;
  if (!plan) return hold(decision, { state: "fail", text: `Planning failed. ${record.error}`, command: RETRY });
  if (plan.questions.length > 0) {
    const children = plan.questions.map((text): Reason => ({ state: "wait", text }));
    return hold(decision, {
      state: "wait",
      text: "The plan has open questions.",
      remedy: "Answer them in the task's own text.",
      children,
    });
  }

  const { approval } = facts.config.plan;
  const why =
    task.approvalReason ??
    (approval === "always" ? "plan.approval is always" : undefined) ??
    (approval === "risky" && risk.tier === "high" ? "it is high-risk" : undefined);
  const id = digest([record.key, plan]);
  if (task.remote && why && !isApproved(facts, id)) {
    const command = `/pullproof approve ${shortId(id)}`;
    return hold(decision, { state: "wait", text: `The plan needs a writer's approval: ${why}.`, command });
  }
  return { ...record, plan };
}

function isApproved({ commands }: Facts, id: string): boolean {
  return commands.some((command) => command.name === "approve" && namesId(command, id));
}

type BuildOrder = Pick<BuildInputs, "head" | "failures" | "findings">;

function buildInputs({ base, task, plan }: Planned, order: BuildOrder, change?: Change): BuildInputs {
  return { phase: "build", base: change?.mergeBase ?? base, task, plan, ...order };
}

function build(facts: Facts, decision: Decision, planned: Planned, order: BuildOrder): void {
  const { record } = pursue(facts, decision, buildInputs(planned, order, facts.change));
  decision.build = record;
  if (!record) return;
  const held = record.paths.filter(needsApprovalToPush);
  // Not the head's own id: leave to push is given before any check or review, and must not pass for leave to merge.
  const pushId = digest(["push", record.head]);
  if (!passed(record)) {
    const text = record.error ? `The build failed. ${record.error}` : `The build changed nothing. ${record.summary}`;
    hold(decision, { state: "fail", text, command: RETRY });
  } else if (facts.task?.remote && held.length > 0 && !isApproved(facts, pushId)) {
    const text = `The build changes ${listSome(held)}, which CI would act on with its secrets. It is not pushed until a writer approves.`;
    hold(decision, { state: "wait", text, command: `/pullproof approve ${shortId(pushId)}` });
  } else {
    decision.steps.push({ kind: "commit", build: record });
  }
}

/** Checks and reviews the head side by side. Returns whether both have ended. */
function gatherEvidence(facts: Facts, change: Change, decision: Decision): boolean {
  const { pull, config, dismissals = [] } = facts;
  const unasked = pull && whyNotReviewed(facts, pull);
  if (unasked) {
    hold(decision, {
      state: "wait",
      text: `Not reviewed by a model: ${unasked}.`,
      remedy: "A writer can ask for it.",
      command: "/pullproof review",
    });
    if (config.review.on === "request") return false;
  }
  const { head, mergeBase: base } = change;
  const check = unasked || reliesOnOwnCi(facts) ? undefined : pursue(facts, decision, { phase: "check", base, head });
  const inputs = reviewInputs(facts, change, decision.plan);
  const review = pursue(facts, decision, unasked ? { ...inputs, depth: "rules" as const, mayRun: false } : inputs);
  decision.check = check?.record;
  decision.review =
    review.record && applyDismissals(keepBlockers(review.record, review.earlier), dismissals, config.merge.selfApprove);
  return check?.state === "ended" && review.state === "ended";
}

function repair(facts: Facts, change: Change, decision: Decision, planned: Planned): void {
  const failures = decision.check?.status === "complete" ? failedCommands(decision.check.commands) : [];
  const findings = decision.review?.findings.filter(({ blocking }) => blocking) ?? [];
  if (failures.length + findings.length === 0) return;

  const order = { head: change.head, failures, findings };
  const builds = facts.attempts.filter(({ phase, state }) => phase === "build" && state !== "lost");
  const last = builds.at(-1);
  const isNew = track(facts, buildInputs(planned, order, change)).state === "due";
  if (isNew && last && builds.length > facts.config.build.repairs && !retryAskedSince(facts, last)) {
    const text = `Stopped after ${count(builds.length, "build")}.`;
    hold(decision, { state: "fail", text, remedy: "Push a fix, or allow one more.", command: RETRY });
  } else {
    build(facts, decision, planned, order);
  }
}

function judge(facts: Facts, change: Change, decision: Decision): void {
  const { base, ...others } = gate({ ...facts, change }, decision).conditions;
  if (base.state !== "pass" && Object.values(others).every(({ state }) => state === "pass" || state === "skip")) {
    decision.retest = pursue(facts, decision, { phase: "check", base: change.baseTip, head: change.head }).record;
  }
  decision.gate = gate({ ...facts, change }, decision);
  if (decision.gate.state !== "pass" || !facts.pull) return;
  const refusal = whyNotMerged(facts, facts.pull, change.head);
  if (refusal) hold(decision, refusal);
  else decision.steps.push({ kind: "merge", gate: decision.gate });
}

function whyNotMerged({ config, task, commands }: Facts, pull: Pull, head: string): Reason | undefined {
  const byHand = (why: string): Reason => ({ state: "wait", text: `Ready: merge by hand. ${why}` });
  if (config.merge.mode === "never") return byHand("merge.mode is never.");
  if (!pull.intoDefaultBranch) return byHand("Pullproof merges only into the default branch.");
  if (pull.draft) return { state: "wait", text: "This is a draft.", remedy: "Mark it ready for review." };
  const word = commands.findLast(
    (command) => command.name === "cancel" || (command.name === "merge" && namesId(command, head)),
  );
  if (task || word?.name === "merge") return undefined;
  return {
    state: "wait",
    text: "Ready.",
    remedy: "Merge by hand, or comment:",
    command: `/pullproof merge ${shortId(head)}`,
  };
}
