import { describeDismissal, type OpenReview } from "../core/dismissal.ts";
import type { Finding } from "../core/finding.ts";
import { clip, count } from "../core/text.ts";
import { type Background, fivePoints } from "./five-points.ts";
import { proof, sign } from "./inline-comment.ts";
import { block, code, fitSections, folded, plain, reasonList } from "./markdown.ts";
import {
  coverage,
  describeSpend,
  describeSuppression,
  describeUnparsed,
  headOf,
  panel,
  place,
  rank,
  reviewVerdict,
  type Titled,
} from "./words.ts";

const LISTED = 30;
/** Bytes for findings in full, and for one line apiece after that. The rest of a comment is for the verdict and details. */
const ROOM = { full: 28_000, brief: 12_000 };

export const FULL_RECORD =
  "The review's record has all of it: see the run's log or artifact, or run `pullproof review --format json`.";

interface Setting extends Background {
  /** Set on a pull request: what follows a dismissal. */
  afterDismissal?: string;
}

/** The whole review, for the one-step Action's summary and `--format markdown`. */
export function reviewMarkdown(review: Titled<OpenReview>, setting: Setting = {}): string {
  const icon = review.status !== "complete" ? "⚠️" : review.findings.some(({ blocking }) => blocking) ? "❌" : "✅";
  const title = `### ${icon} Pullproof: ${reviewVerdict(review)}`;
  return fitSections(
    [title, review.error !== null && plain(review.error), ...reviewSections(review, setting)],
    FULL_RECORD,
  );
}

export function reviewSections(review: Titled<OpenReview>, setting: Setting): (string | false)[] {
  const { findings, dismissed = [], refusals = [] } = review;
  const { shown, left } = fitFindings(findings);
  const isMinor = ({ finding }: (typeof shown)[number]) => finding.severity === "note" && !finding.blocking;
  const notes = shown.filter(isMinor).map(({ text }) => text);
  return [
    ...shown.filter((item) => !isMinor(item)).map(({ text }) => text),
    notes.length > 0 && folded(count(notes.length, "note"), notes.join("\n\n")),
    left > 0 && `${count(left, "more finding")} did not fit. ${FULL_RECORD}`,
    review.suppressions.length > 0 &&
      `This change silences rules:\n\n${listed(review.suppressions.map((item) => plain(describeSuppression(item))))}`,
    review.unparsed.length > 0 && `Not parsed by the rules:\n\n${listed(describeUnparsed(review).map(plain))}`,
    ...refusals.slice(0, 10).map((why) => `⚠️ ${plain(why)}`),
    findings.length > 0 &&
      setting.afterDismissal !== undefined &&
      `<sub>A writer can close a finding with \`/pullproof dismiss <id> <reason>\`${setting.afterDismissal}.</sub>`,
    dismissed.length > 0 &&
      folded(`${dismissed.length} dismissed`, listed(dismissed.map((item) => plain(describeDismissal(item))))),
    folded(`Review of ${headOf(review)}: risk, coverage and cost`, details(review, setting)),
  ];
}

/** Findings come worst first, so those that are shortened or left out are the least. */
function fitFindings(findings: Finding[]): { shown: { finding: Finding; text: string }[]; left: number } {
  const shown: { finding: Finding; text: string }[] = [];
  for (const [render, room] of [
    [inFull, ROOM.full],
    [headline, ROOM.brief],
  ] as const) {
    let used = 0;
    for (const finding of findings.slice(shown.length)) {
      const text = render(finding);
      used += Buffer.byteLength(text);
      if (used > room) break;
      shown.push({ finding, text });
    }
  }
  return { shown, left: findings.length - shown.length };
}

function headline(finding: Finding): string {
  const where = finding.path ? ` ${code(place(finding))}` : "";
  return `${sign(finding)} **${plain(finding.title)}**${where} (${rank(finding)}; id ${code(finding.id)})`;
}

/** With the suggestion, since GitHub may refuse the inline comment that offers it. */
function inFull(finding: Finding): string {
  const { body, suggestion } = finding;
  const fix = suggestion !== null && folded("Suggested change", block(suggestion));
  return [`${headline(finding)}\n${plain(clip(body, 4000))}`, proof(finding), fix].filter(Boolean).join("\n\n");
}

function listed(items: string[], indent = ""): string {
  const rest = items.length > LISTED ? [`and ${items.length - LISTED} more`] : [];
  return [...items.slice(0, LISTED), ...rest].map((item) => `${indent}- ${item}`).join("\n");
}

function details(review: Titled<OpenReview>, background: Background): string {
  const leftOut = review.files
    .filter(({ reason }) => reason)
    .sort((a, b) => Number(b.state === "unread") - Number(a.state === "unread"))
    .map(({ path, state, reason }) => `${code(path)} ${state}: ${plain(clip(reason ?? "", 200))}`);
  const facts = [
    `- Risk: ${review.risk.tier} (${plain(review.risk.reasons.join("; "))})`,
    `- Covers ${review.subject ?? code(headOf(review))}. ${coverage(review)}`,
    listed(leftOut, "  "),
    `- Reviewers: ${plain(panel(review))}`,
    `- Spend: ${plain(describeSpend(review.spend))}`,
  ];
  return [facts.filter(Boolean).join("\n"), "How the change stands:", reasonList(fivePoints(review, background))].join(
    "\n\n",
  );
}
