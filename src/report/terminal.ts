import { addTo } from "../core/collections.ts";
import { describeStep } from "../core/commands-config.ts";
import type { Reason } from "../core/facts.ts";
import type { Finding } from "../core/finding.ts";
import type { Gate } from "../core/gate.ts";
import { proofReason, runReason } from "../core/gate-tests.ts";
import { planText } from "../core/plan.ts";
import {
  type BuildRecord,
  describeRun,
  failedCommands,
  type PhaseRecord,
  type ReviewRecord,
  succeeded,
} from "../core/record.ts";
import { clipMiddle, listSome, shortId } from "../core/text.ts";
import { askText } from "./ask.ts";
import { scrutinyLines } from "./plan.ts";
import { indent, printable } from "./printable.ts";
import {
  coverage,
  describeSpend,
  describeSuppression,
  describeUnparsed,
  gateTitle,
  panel,
  place,
  rangeOf,
  rank,
  reviewVerdict,
  type Titled,
} from "./words.ts";

export const SIGNS: Record<Reason["state"], string> = { pass: "✓", wait: "…", fail: "✗", skip: "-" };

export function recordText(record: PhaseRecord): string {
  if (record.phase === "review") return reviewText(record);
  if (record.phase === "ask") return printable(askText(record));
  const details = (title: string, lines: string[]) =>
    printable([`${record.phase}: ${title}`, ...lines.map((line) => indent(line))].join("\n"));
  if (record.error) {
    const failures = record.phase === "plan" ? (record.baseFailures ?? []) : [];
    return details(
      `failed. ${record.error}`,
      failures.map(({ output }) => output),
    );
  }
  switch (record.phase) {
    case "plan":
      return details(
        `${record.plan?.title} (${record.risk.tier} risk)`,
        record.plan ? [planText(record.plan), ...scrutinyLines(record)] : [],
      );
    case "build":
      return details(
        record.paths.length > 0 ? `${shortId(record.head)} changes ${listSome(record.paths)}` : "no change",
        [record.summary, ...flakyLines(record)],
      );
    case "ship":
      return details(`${shortId(record.head)} ${record.outcome}`, [
        ...record.destructive,
        ...record.steps.map(({ stage, what, state }) => `${stage} ${state}: ${what}`),
      ]);
    case "check": {
      const failures = [...failedCommands(record.commands), ...record.settings.failures];
      const notable = record.commands.filter((run) => run.flaky || !(run.blocking || succeeded(run)));
      return details(
        `${failures.length > 0 || record.claim?.holds === false ? "failed" : "passed"} on ${shortId(record.head)}`,
        [
          ...failures.map((run) => `${describeRun(run)}:\n${run.output}`),
          ...[...notable.map(runReason), ...proofReason(record)].map(({ text }) => text),
        ],
      );
    }
  }
}

function flakyLines({ rounds }: BuildRecord): string[] {
  const flaky = rounds.flat().filter((run) => run.flaky);
  return [...new Set(flaky.map((run) => `Flaky: ${describeStep(run)} passed only on a retry.`))];
}

export function fixesText(record: BuildRecord): string {
  const lines = record.fixes.map(({ title, dropped }) =>
    dropped === null ? `${SIGNS.pass} ${title}` : `${SIGNS.fail} ${title}\n${indent(dropped)}`,
  );
  return printable([...lines, ...flakyLines(record)].join("\n"));
}

export function reviewText(review: Titled<ReviewRecord>): string {
  const [verdict, ...details] = reviewEnding(review);
  return printable([...review.findings.map(findingText), verdict, indent(details.join("\n"))].join("\n"));
}

/** The verdict, and then its details. */
export function reviewEnding(review: Titled<ReviewRecord>, mostPaths = 10): string[] {
  const leftOut = new Map<string, string[]>();
  for (const { path, state, reason } of review.files.filter((file) => file.reason)) {
    addTo(leftOut, state === "skipped" ? `Skipped (${reason})` : "Unread", path);
  }
  return [
    `${reviewVerdict(review)}.${review.error ? ` ${review.error}` : ""}`,
    `${rangeOf(review)}, ${coverage(review)}`,
    ...[...leftOut].map(([label, paths]) => `${label}: ${listSome(paths, mostPaths)}`),
    ...(review.unparsed.length > 0
      ? [`Not parsed by the rules: ${listSome(describeUnparsed(review), mostPaths)}`]
      : []),
    ...review.suppressions.map((item) => `Silenced: ${describeSuppression(item)}`),
    `Risk: ${review.risk.tier} (${review.risk.reasons.join("; ")})`,
    ...(review.spend.requests > 0 ? [`Reviewers: ${panel(review)}`, `Spend: ${describeSpend(review.spend)}`] : []),
  ];
}

function findingText(finding: Finding): string {
  const suggestion = finding.suggestion === null ? "" : `\nSuggested:\n${indent(finding.suggestion)}`;
  return `${place(finding)} ${finding.title} [${finding.category}; ${rank(finding)}]\n${indent(finding.body + suggestion + proofText(finding))}\n`;
}

export function proofText({ reproduction, notReproduced }: Finding): string {
  if (!reproduction) return notReproduced ? `\nNot reproduced: ${notReproduced}` : "";
  const { path, test, command, output } = reproduction;
  return `\nFailing test, ${path}:\n${indent(test.trimEnd())}\n$ ${command}\n${indent(clipMiddle(output.trimEnd(), 2000))}`;
}

/** Slash commands are left out unless there is a pull request to type them in. */
export function reasonsText(reasons: Reason[], { commands = false } = {}): string {
  const lines = reasons.flatMap(({ state, text, remedy, command, children = [] }) => [
    [SIGNS[state], text, remedy, commands && command].filter(Boolean).join(" "),
    ...(children.length > 0 ? [indent(reasonsText(children, { commands }))] : []),
  ]);
  return printable(lines.join("\n"));
}

export function gateText(gate: Gate, holds: Reason[], options?: { commands: boolean; mergedAs?: string }): string {
  const how = gate.state === "pass" ? "with" : "without all of";
  const title = options?.mergedAs ? `Merged as ${shortId(options.mergedAs)}, ${how} its evidence` : gateTitle(gate);
  return `${title}: ${shortId(gate.head)}\n${indent(reasonsText([...Object.values(gate.conditions), ...holds], options))}`;
}
