import { type Finding, isAtLeast } from "../core/finding.ts";
import type { ReviewRecord } from "../core/record.ts";
import { count, shortId } from "../core/text.ts";
import { block, code, fitSections, folded, marker, plain } from "./markdown.ts";
import { coverage, describeSpend, panel, place, rank, reviewVerdict } from "./words.ts";

const LISTED_FILES = 50;

export const FULL_RECORD =
  "The review's record has all of it: see the run's artifact, or run `pullproof review --format json`.";

/** The whole review, for the one-step Action's summary and `--format markdown`. */
export function reviewMarkdown(review: ReviewRecord): string {
  const icon = review.status !== "complete" ? "⚠️" : review.findings.some(({ blocking }) => blocking) ? "❌" : "✅";
  const title = `### ${icon} Pullproof: ${reviewVerdict(review)}`;
  return fitSections([title, review.error !== null && plain(review.error), ...reviewSections(review)], FULL_RECORD);
}

/** Worst first, with the details ahead of the long tail so that a cut never costs them. */
export function reviewSections(review: ReviewRecord): string[] {
  const items = review.findings.map(
    (finding) => `- **${plain(finding.title)}** ${code(place(finding))} (${rank(finding)})\n  ${plain(finding.body)}`,
  );
  const leftOut = review.files.filter(({ reason }) => reason);
  const details = [
    `- Covers ${code(shortId(review.head))}. ${coverage(review)}`,
    ...leftOut
      .slice(0, LISTED_FILES)
      .map(({ path, state, reason }) => `  - ${code(path)} ${state}: ${plain(reason ?? "")}`),
    ...(leftOut.length > LISTED_FILES ? [`  - and ${count(leftOut.length - LISTED_FILES, "other file")}`] : []),
    `- Risk: ${review.risk.tier} (${plain(review.risk.reasons.join("; "))})`,
    `- Reviewers: ${plain(panel(review))}`,
    `- Spend: ${plain(describeSpend(review.spend))}`,
  ];
  return [...items.slice(0, 10), folded(`Review of ${shortId(review.head)}`, details.join("\n")), ...items.slice(10)];
}

export function findingMarker({ id }: Finding): string {
  return marker(`finding:${id}`);
}

/** Notes, and findings that GitHub cannot anchor, stand in the summary alone. */
export function inlineFindings({ findings }: ReviewRecord, maxComments: number): Finding[] {
  return findings
    .filter(({ inline, blocking, severity }) => inline && (blocking || isAtLeast(severity, "warning")))
    .slice(0, maxComments);
}

export function inlineComment(finding: Finding) {
  const { path, line, endLine, title, body, suggestion } = finding;
  const parts = [
    findingMarker(finding),
    `**${plain(title)}** (${rank(finding)})`,
    plain(body),
    suggestion !== null && block(suggestion, "suggestion"),
  ];
  return {
    path,
    body: parts.filter(Boolean).join("\n\n"),
    line: endLine,
    side: "RIGHT",
    ...(endLine > line && { start_line: line, start_side: "RIGHT" }),
  };
}
