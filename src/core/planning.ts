import { awaitApproval, type Decision, hold, pursue } from "./decision.ts";
import type { Facts, Reason, Task } from "./facts.ts";
import type { PlanInputs } from "./job.ts";
import type { Plan } from "./plan.ts";
import { RETRY } from "./progress.ts";
import type { PlanRecord } from "./record.ts";
import { carriedBy, idsOf, notCarried, type Remark, remarksOf } from "./remark.ts";
import { digest } from "./text.ts";

/** After this many revisions, a talk among people is no longer taken for answers. */
const MAX_UNASKED_REVISIONS = 3;

export type Planned = PlanRecord & { plan: Plan };

const hasPlan = (record: { phase: string; plan?: Plan | null } | undefined): record is Planned => !!record?.plan;

/** The newest version of the plan, once nothing stands between it and a build. */
export function approvedPlan(facts: Facts, task: Task, decision: Decision): Planned | undefined {
  const { title, body, textHash, start } = task;
  const inputs: PlanInputs = { phase: "plan", base: start, head: start, task: { title, body }, textHash };
  const first = pursue(facts, decision, { ...inputs, feedback: task.feedback, given: task.given }).record;
  const versions = hasPlan(first) ? versionsFrom(facts, first) : [];
  const newest = versions.at(-1);
  decision.plan = newest ?? first;
  if (!newest) return first && planningFailed(first, decision);

  const feedback = feedbackOn(facts, newest, versions.length);
  if (facts.change) {
    const remarks = feedback.filter(({ kind }) => kind === "plan");
    const text = "The plan is built already. Ask for changes in a review of the pull request.";
    if (remarks.length > 0) decision.answers.push({ kind: "declined", remarks, text });
  } else if (feedback.length > 0) {
    const comments = feedback.filter(({ text }) => text).map(asComment);
    const revision = {
      ...inputs,
      task: newest.task,
      textHash: digest([textHash, newest.key]),
      feedback: { earlier: newest.plan, comments },
    };
    const { record } = pursue(facts, decision, revision, { remarks: idsOf(feedback), follows: newest.key });
    return record && planningFailed(record, decision);
  }

  if (newest.plan.questions.length > 0) return hold(decision, openQuestions(facts, task, newest, versions.length));
  const why = task.remote && whyApprovalIsNeeded(facts, task, versions);
  const reason: Reason = {
    state: "wait",
    text: `The plan needs a writer's approval: ${why}.`,
    remedy: "To revise it, comment `/pullproof plan <feedback>`. To build it, comment:",
  };
  return !why || awaitApproval(facts, decision, digest([newest.key, newest.plan]), reason) ? newest : undefined;
}

function planningFailed({ error }: PlanRecord, decision: Decision): undefined {
  hold(decision, { state: "fail", text: `Planning failed. ${error}`, command: RETRY });
}

/** A revision stands by its record, so editing or deleting the comments behind it changes nothing. */
function versionsFrom(facts: Facts, plan: Planned): Planned[] {
  const next = facts.attempts.find(({ errand, record }) => errand?.follows === plan.key && hasPlan(record))?.record;
  return hasPlan(next) ? [plan, ...versionsFrom(facts, next)] : [plan];
}

/** What was said of this version. Plain comments count only as answers, made after its questions. */
function saidOf(facts: Facts, { key, plan }: Planned): Remark[] {
  const askedAt = facts.attempts.find((attempt) => attempt.key === key)?.endedAt ?? "";
  const finished = facts.attempts.filter(({ record }) => hasPlan(record));
  return notCarried(remarksOf(facts, "plan", "comment", "author"), finished).filter(
    ({ kind, at }) => kind === "plan" || (plan.questions.length > 0 && at >= askedAt),
  );
}

/** Only a writer's word starts a revision, and it vouches only for what was said before it. */
function feedbackOn(facts: Facts, planned: Planned, versions: number): Remark[] {
  const running = facts.attempts.find(({ errand, state }) => errand?.follows === planned.key && state === "running");
  if (running) return carriedBy(facts, running);
  const said = saidOf(facts, planned);
  const last = said.findLastIndex(
    ({ kind }) => kind === "plan" || (kind === "comment" && versions <= MAX_UNASKED_REVISIONS),
  );
  const feedback = said.slice(0, last + 1);
  return feedback.some(({ text }) => text) ? feedback : [];
}

function asComment({ kind, by, text }: Remark): string {
  return `${by} (${kind === "author" ? "the issue's author, not a maintainer" : "a maintainer"}): ${text}`;
}

function openQuestions(facts: Facts, task: Task, planned: Planned, versions: number): Reason {
  const children = planned.plan.questions.map((text): Reason => ({ state: "wait", text }));
  const asked = { state: "wait" as const, text: "The plan has open questions.", children };
  if (!task.remote) return { ...asked, remedy: "Answer them in the task's own text." };
  if (versions <= MAX_UNASKED_REVISIONS && !saidOf(facts, planned).some(({ text }) => text))
    return { ...asked, remedy: "Answer them in a comment. A writer's answer resumes the work." };
  return { ...asked, remedy: "To go on with the answers above, a writer comments:", command: "/pullproof plan" };
}

function whyApprovalIsNeeded({ config }: Facts, task: Task, versions: Planned[]): string | undefined {
  const { approval } = config.plan;
  if (task.approvalReason || approval === "never") return task.approvalReason;
  if (approval === "always") return "plan.approval is always";
  if (versions.at(-1)?.risk.tier === "high") return "it is high-risk";
  // Whoever asked for a change to a finished plan has yet to see what came of it.
  return versions.slice(0, -1).some(({ plan }) => plan.questions.length === 0) ? "it was revised" : undefined;
}
