import { type Cost, costOf } from "../core/cost.ts";
import type { OpenReview } from "../core/dismissal.ts";
import type { Finding } from "../core/finding.ts";
import type { Gate } from "../core/gate.ts";
import { type Phase, type PhaseRecord, passed, type ReviewRecord, type Spend } from "../core/record.ts";
import { count, shortId } from "../core/text.ts";

/** `subject` says in words what a record is about, where its commits were made for the occasion and no branch holds them. */
export type Titled<Record> = Record & { subject?: string };

export function headOf({ head, subject }: Titled<{ head: string }>): string {
  return subject ?? shortId(head);
}

export function rangeOf({ base, head, subject }: Titled<{ base: string; head: string }>): string {
  return subject ?? `${shortId(base)}..${shortId(head)}`;
}

export function verdictOf(record: PhaseRecord): "passed" | "blocked" | "incomplete" {
  return record.status !== "complete" ? "incomplete" : passed(record) ? "passed" : "blocked";
}

/** "Could not review" never reads like "found nothing". */
export function reviewVerdict({ status, findings, files, reviewers, dismissed = [] }: OpenReview): string {
  const blocking = findings.filter((finding) => finding.blocking).length;
  const open = findings.length > 0 ? `${count(findings.length, "finding")}, ${blocking || "none"} blocking` : "";
  const found = dismissed.length > 0 ? `${open || "No open findings"}; ${dismissed.length} dismissed` : open;
  if (status !== "complete")
    return `${status === "failed" ? "Could not review" : "Review incomplete"}${found && `: ${found}`}`;
  if (files.length === 0) return "Nothing to review";
  if (files.every(({ state }) => state === "skipped")) return "Every changed file was skipped";
  return `${found || "No findings"}${reviewers.length === 0 ? " (rules only)" : ""}`;
}

export function coverage({ files, dropped }: ReviewRecord): string {
  const states = ["reviewed", "reused", "skipped", "unread"].flatMap((state) => {
    const amount = files.filter((file) => file.state === state).length;
    return amount > 0 ? [`${amount} ${state}`] : [];
  });
  return [
    `${count(files.length, "file")}${states.length > 0 ? `: ${states.join(", ")}` : ""}.`,
    dropped.rejected > 0 && `${count(dropped.rejected, "finding")} rejected on verification.`,
    dropped.unanchored > 0 && `${count(dropped.unanchored, "finding")} dropped for quoting code that is not there.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function describeUnparsed({ unparsed }: ReviewRecord): string[] {
  return unparsed.map(({ path, reason }) => `${path} (${reason})`);
}

export function describeSuppression({ rule, path, line, reason }: ReviewRecord["suppressions"][number]): string {
  return `${rule} at ${path}:${line} (${reason})`;
}

export function panel({ reviewers }: ReviewRecord): string {
  const families = new Set(reviewers.map(({ model }) => model.split("/")[0]));
  const names = reviewers.map(({ model, lens }) => `${model} (${lens})`).join(", ") || "none";
  return `${names}${reviewers.length > 1 && families.size === 1 ? "; one provider, so they differ by lens" : ""}`;
}

export function place({ path, line, endLine }: Finding): string {
  return `${path}:${line}${endLine > line ? `-${endLine}` : ""}`;
}

export function asUriPath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

export function rank({ severity, standing, blocking }: Finding): string {
  return `${severity}, ${standing}${blocking ? ", blocking" : ""}`;
}

export function describeCost({ usd, tokens }: Cost): string {
  const dollars = `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
  const unpriced = `${count(Math.round(tokens), "token")} of unknown price`;
  return tokens === 0 ? dollars : usd === 0 ? unpriced : `${dollars} and ${unpriced}`;
}

export function describeSpend({ requests, inputTokens, outputTokens, usd, unpricedTokens }: Spend): string {
  const price =
    unpricedTokens === 0
      ? describeCost({ usd, tokens: 0 })
      : usd === 0
        ? "price unknown"
        : describeCost({ usd, tokens: unpricedTokens });
  return `${count(requests, "request")}, ${count(inputTokens, "token")} in, ${outputTokens.toLocaleString("en-US")} out, ${price}`;
}

export function describeSpendBriefly(spend: Spend): string {
  return `${count(spend.requests, "request")}, ${describeCost(costOf(spend))}`;
}

export function describeTime(durationMs: number): string {
  const seconds = Math.round(durationMs / 1000);
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

export function describeMoment(isoTime: string): string {
  return isoTime.slice(0, 16).replace("T", " ");
}

const UNDER_WAY = {
  plan: "planning",
  build: "building",
  check: "testing",
  review: "reviewing",
  ask: "answering",
  ship: "deploying",
};

export function underWayText(phases: Phase[]): string {
  const text = [...new Set(phases)].map((phase) => UNDER_WAY[phase]).join(" and ");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function gateTitle({ state }: Gate): string {
  return { pass: "Ready to merge", wait: "Waiting", fail: "Blocked" }[state];
}
