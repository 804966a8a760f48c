import type { Reason } from "../../core/facts.ts";
import type { Gate } from "../../core/gate.ts";
import type { ReviewRecord } from "../../core/record.ts";
import { shortId } from "../../core/text.ts";
import type { Memory } from "../../repo/memory.ts";
import { reviewEnding } from "../../report/terminal.ts";
import { type Titled, verdictOf } from "../../report/words.ts";
import type { Verdict } from "../gate.ts";

/** A result takes room in the agent's context. What is left out is counted. */
const MAX_ITEMS = 25;

const leftOut = (items: unknown[]) => (items.length > MAX_ITEMS ? items.length - MAX_ITEMS : undefined);

export function reviewResult(review: Titled<ReviewRecord>) {
  const [summary, ...details] = reviewEnding(review);
  const findings = review.findings.slice(0, MAX_ITEMS);
  return {
    outcome: outcomeOf(review),
    summary,
    fullDepth: review.fullDepth,
    findings: findings.map(({ path, line, endLine, severity, standing, blocking, title, body, suggestion }) => ({
      ...{ path, line, endLine, severity, standing, blocking, title, body },
      suggestion: suggestion ?? undefined,
    })),
    moreFindings: leftOut(review.findings),
    details: details.slice(0, MAX_ITEMS),
    moreDetails: leftOut(details),
  };
}

function outcomeOf(review: ReviewRecord) {
  const verdict = verdictOf(review);
  return verdict === "passed" && review.files.every(({ state }) => state === "skipped") ? "nothing reviewed" : verdict;
}

export function gateResult({ state, head, conditions, holds, mergedAs }: Gate & Omit<Verdict, "gate">) {
  const reasons: Reason[] = [...Object.values(conditions), ...holds];
  return { state, head: shortId(head), reasons, mergedAs };
}

export function whyResult(memories: Memory[]) {
  return {
    commits: memories.slice(0, MAX_ITEMS).map(({ commit, date, subject, trailers }) => ({
      commit: shortId(commit),
      date: date.slice(0, 10),
      subject,
      reasons: trailers.map(({ key, value }) => `${key}: ${value}`),
    })),
    olderCommits: leftOut(memories),
  };
}
