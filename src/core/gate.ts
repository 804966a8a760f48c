import { namesId } from "./command.ts";
import { concernsIn } from "./concerns.ts";
import { describeDismissal, type OpenReview } from "./dismissal.ts";
import type { Change, Facts, Pull, Reason } from "./facts.ts";
import { baseFresh } from "./gate-base.ts";
import { nothingElseRed, ownCiPassed, worst } from "./gate-signals.ts";
import { describeCheck } from "./gate-tests.ts";
import { overrideOf } from "./override.ts";
import { RETRY } from "./progress.ts";
import { type CheckRecord, type PlanRecord, passed, type ReviewRecord } from "./record.ts";
import { count, listSome, shortId } from "./text.ts";

export interface Evidence {
  /** The head, tested as it stands. */
  check?: CheckRecord;
  /** The head, merged with the base's tip and tested. */
  retest?: CheckRecord;
  review?: OpenReview;
  /** What the change was built from, if Pullproof built it. */
  plan?: PlanRecord;
  /** The builder's account of what it left undone on the head. */
  unfinished?: string;
  /** Whether it left work undone, on the head or beneath what others have pushed since. */
  wasUnfinished?: boolean;
}

export interface Gate {
  state: "pass" | "wait" | "fail";
  head: string;
  conditions: Record<"tests" | "signals" | "base" | "review" | "approval", Reason>;
}

type GateFacts = Pick<Facts, "config" | "task" | "pull" | "commands"> & { change: Change };

const ON_GITHUB_ONLY = (what: string): Reason => ({ state: "skip", text: `${what} count only on a pull request.` });

export function gate(facts: GateFacts, evidence: Evidence): Gate {
  const { config, change, pull } = facts;
  // A record of other commits is no evidence, whoever hands it in.
  const covers = <R extends CheckRecord | ReviewRecord>(record: R | undefined, base: string) =>
    record?.head === change.head && record.base === base ? record : undefined;
  const review = covers(evidence.review, change.mergeBase);
  const check = covers(evidence.check, change.mergeBase);
  const approver = pull && approverOf(facts, pull);
  const concerns = concernsIn({ ...evidence, review, check });
  // The risk and the danger list come from the review, so without one they are unknown.
  if (overrideOf(facts) && review?.status !== "complete") concerns.push("no complete review tells its risk");
  const conditions = {
    tests: pull && reliesOnOwnCi(facts) ? ownCiPassed(pull, config) : checkPassed(check, change, !!approver),
    signals: pull ? nothingElseRed(pull, config) : ON_GITHUB_ONLY("Other checks"),
    base: baseFresh(facts, covers(evidence.retest, change.baseTip), !!approver),
    review: unlessOverridden(facts, reviewClean(review, change, pull)),
    approval: pull ? withRules(pull, approved(facts, concerns, approver, review, check)) : forAPerson(concerns),
  };
  const state = worst(Object.values(conditions));
  // Half of a change can pass its checks and its review.
  return { state: state === "pass" && evidence.unfinished ? "wait" : state, head: change.head, conditions };
}

export function isShutByMoreThanBase({ conditions: { base: _base, ...others } }: Gate): boolean {
  return Object.values(others).some(({ state }) => state === "wait" || state === "fail");
}

/** What Pullproof built is always tested by its own `check`. */
export function reliesOnOwnCi({ task, pull, config }: Pick<Facts, "task" | "pull" | "config">): boolean {
  return !task && pull !== undefined && config.merge.ci.length > 0;
}

function checkPassed(check: CheckRecord | undefined, { head }: Change, isApproved: boolean): Reason {
  if (!check) return { state: "wait", text: `No check of ${shortId(head)} is recorded yet.` };
  return describeCheck(check, `on ${shortId(head)}`, "Push a fix, or run them again.", isApproved);
}

function reviewClean(review: OpenReview | undefined, { head }: Change, pull: Pull | undefined): Reason {
  const objectors = pull ? standingReviews(pull).filter(({ state }) => state === "CHANGES_REQUESTED") : [];
  if (objectors.length > 0) {
    const text = `${listSome(objectors.map(({ by }) => by))} requested changes.`;
    return { state: "fail", text, remedy: "They must approve, or their review must be dismissed." };
  }
  if (!review) return { state: "wait", text: `No review of ${shortId(head)} is recorded yet.` };
  const blockers = review.findings.filter(({ blocking }) => blocking);
  if (blockers.length > 0) {
    const children = blockers.map(
      ({ path, line, title }): Reason => ({ state: "fail", text: `${path}:${line} ${title}` }),
    );
    return {
      state: "fail",
      text: `The review has ${count(blockers.length, "blocking finding")}.`,
      remedy: pull ? "Push a fix, or have a writer dismiss what is not a fault." : "Push a fix.",
      children,
    };
  }
  if (!passed(review)) {
    return { state: "fail", text: `The review is incomplete. ${review.error ?? ""}`.trim(), command: RETRY };
  }
  if (!review.fullDepth)
    return {
      state: "wait",
      text: "The review was shallower than this change's risk asks for.",
      ...(pull && { remedy: "A writer can ask for a full one:", command: "/pullproof review" }),
    };
  const depth = `${review.risk.tier} risk, ${count(review.reviewers.length, "reviewer")}`;
  const { dismissed = [] } = review;
  return {
    state: "pass",
    text: `A complete review of ${shortId(head)} (${depth}) has no ${dismissed.length > 0 ? "open " : ""}blocking finding.`,
    children: dismissed.map((item) => ({ state: "skip", text: describeDismissal(item) })),
  };
}

function unlessOverridden(facts: GateFacts, review: Reason): Reason {
  const override = overrideOf(facts);
  if (!override || review.state === "pass") return review;
  const text = `${override.by}, an admin, waived the review of ${shortId(facts.change.head)}: ${override.reason}`;
  return {
    state: "pass",
    text,
    children: [review, ...(review.children ?? [])].map(({ text }) => ({ state: "skip", text })),
  };
}

/** A plain comment leaves a person's earlier verdict in place. */
function standingReviews({ reviews }: Pull): Pull["reviews"] {
  return [
    ...new Map(
      reviews.filter(({ state }) => state !== "COMMENTED" && state !== "PENDING").map((review) => [review.by, review]),
    ).values(),
  ];
}

function approverOf({ config, change, commands }: GateFacts, pull: Pull): string | undefined {
  return [
    ...standingReviews(pull).filter(({ state, commit }) => state === "APPROVED" && commit === change.head),
    ...commands.filter((command) => command.name === "approve" && namesId(command, change.head)),
  ].find(({ by, at }) => at > (pull.rewrittenAt ?? "") && (by !== pull.author || config.merge.selfApprove))?.by;
}

/** Neither a comment nor `merge.mode: auto` stands in for a review that the branch rules require. */
function withRules(pull: Pull, approval: Reason): Reason {
  const { approvalsRequired = 0, awaitsRequiredReview } = pull;
  const given = standingReviews(pull).filter(({ state }) => state === "APPROVED").length;
  if (given >= approvalsRequired && !awaitsRequiredReview) return approval;
  const wanted =
    given < approvalsRequired
      ? `${count(approvalsRequired, "approving review")}, and it has ${given}`
      : "a review that it lacks";
  const remedy = "Ask for it on the pull request's page, which shows whose is needed.";
  const rule: Reason = { state: "wait", text: `The branch rules require ${wanted}.`, remedy };
  return approval.state === "pass" ? rule : { ...approval, children: [...(approval.children ?? []), rule] };
}

/** Locally the user is the approver, and must be told what to look at. */
function forAPerson(concerns: string[]): Reason {
  if (concerns.length === 0) return ON_GITHUB_ONLY("Approvals");
  const children = concerns.map((text): Reason => ({ state: "skip", text }));
  return { state: "skip", text: "Read it before you merge: a pull request would need an approval for this.", children };
}

function approved(
  facts: GateFacts,
  concerns: string[],
  approver?: string,
  review?: ReviewRecord,
  check?: CheckRecord,
): Reason {
  const id = shortId(facts.change.head);
  if (approver) return { state: "pass", text: `${approver} approved ${id}.` };

  if (facts.config.merge.mode === "auto" && concerns.length === 0) {
    return review && (reliesOnOwnCi(facts) || (check && passed(check)))
      ? { state: "pass", text: "No approval is needed: merge.mode is auto, and nothing is high-risk or dangerous." }
      : { state: "wait", text: "The tests and the review will tell whether an approval is needed." };
  }
  return {
    state: "wait",
    text: `A writer has not approved ${id}.`,
    remedy: "Approve the pull request, or comment:",
    command: `/pullproof approve ${id}`,
    children: concerns.map((text) => ({ state: "wait", text })),
  };
}
