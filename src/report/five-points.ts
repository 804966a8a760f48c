import type { OpenReview } from "../core/dismissal.ts";
import type { Reason } from "../core/facts.ts";
import { count, listSome } from "../core/text.ts";

/** What is known of a change besides its review. */
export interface Background {
  /** The gate's condition. */
  tests?: Reason;
  /** Absent where there is no pull request to tell. */
  origin?: { issue?: number; planned: boolean };
}

/** Categories that bear on none of the five points. */
const BEHAVIOUR = /^(logic|concurrency|data|performance)$/;

/** By a finding's category. */
const KINDS = {
  Tested: /test|assert/,
  Readable: /docs|readab|naming|comment|complex|dead|unused|unreachable|duplicat|debug|todo|placeholder|stub/,
  Consistent: /contract|idiom|convention|consisten|style|design|frontend|import|signature/,
  Secure: /secur|secret|inject|xss|ssrf|travers|crypto|tls|eval|unsafe|auth|permission|redirect|cors|csrf|deseriali/,
};

/** Each point says what was recorded, and no more: finding nothing is not called good. */
export function fivePoints(review: OpenReview, { tests, origin }: Background): Reason[] {
  const wasRead = review.status === "complete" && review.reviewers.length > 0;
  const unsorted = review.findings
    .map(({ category }) => category)
    .filter((category) => ![...Object.values(KINDS), BEHAVIOUR].some((kind) => kind.test(category)));
  const found = (point: keyof typeof KINDS): Reason[] => {
    const open = review.findings.filter(({ category }) => KINDS[point].test(category));
    const kinds = listSome([...new Set(open.map(({ category }) => category))], 3);
    return open.length > 0 ? [{ state: "fail", text: `${count(open.length, "open finding")} (${kinds}).` }] : [];
  };
  const reviewed = (point: keyof typeof KINDS): Reason[] => {
    const [finding] = found(point);
    if (finding) return [finding];
    if (point === "Secure" && unsorted.length > 0)
      return [notKnown(`it may turn on ${listSome([...new Set(unsorted)], 3)}`)];
    return [
      wasRead ? { state: "pass", text: "No open finding of this kind." } : notKnown("no model read all of the change"),
    ];
  };
  const gaps = review.danger
    .filter(({ reason }) => /\btests?\b/.test(reason))
    .map(
      ({ reason, paths }): Reason => ({ state: "wait", text: `On the danger list, ${reason}: ${listSome(paths, 3)}.` }),
    );
  const points = {
    Tested: [tests ?? notKnown("no test run is recorded"), ...found("Tested"), ...gaps],
    Readable: reviewed("Readable"),
    Consistent: reviewed("Consistent"),
    Secure: reviewed("Secure"),
    Traceable: [traced(origin)],
  };
  return Object.entries(points).map(([name, reasons]) => ({
    state:
      (["fail", "wait", "skip"] as const).find((state) => reasons.some((reason) => reason.state === state)) ?? "pass",
    text: `${name}: ${reasons.map(({ text }) => text).join(" ")}`,
  }));
}

function notKnown(why: string): Reason {
  return { state: "skip", text: `Not known: ${why}.` };
}

function traced(origin: Background["origin"]): Reason {
  if (!origin?.issue) return notKnown("no issue is linked");
  const { issue, planned } = origin;
  return {
    state: "pass",
    text: planned ? `Built from issue ${issue} and its recorded plan.` : `Its text closes issue ${issue}.`,
  };
}
