import { findDanger } from "../../core/danger.ts";
import { type ChangedFile, linesOf } from "../../core/diff.ts";
import { blocks, worstFirst } from "../../core/finding.ts";
import type { ReviewInputs } from "../../core/job.ts";
import { isGenerated, isLockfile, isPolicy, matcher } from "../../core/paths.ts";
import type { Outcome, ReviewRecord } from "../../core/record.ts";
import { assessRisk, isDeeper } from "../../core/risk.ts";
import { readChange } from "../../repo/change.ts";
import { commitFiles } from "../../repo/tree.ts";
import { runRules } from "../../rules/rules.ts";
import type { Context } from "../context.ts";
import { type Consultation, consult, onModelError } from "./consult.ts";
import { isTooWide } from "./packets.ts";

export async function review(inputs: ReviewInputs, context: Context): Promise<Outcome<"review">> {
  const { base, head, depth } = inputs;
  const { config, repo } = context;
  const changed = await readChange(repo, base, head);
  const isIgnored = matcher(config.review.ignore);
  const skipped = new Map(changed.map((file) => [file.path, whySkipped(file, isIgnored)]));
  const included = changed.filter(({ path }) => !skipped.get(path));

  const sizes = changed.flatMap((file) => [
    { path: file.oldPath, lines: 0 },
    { path: file.path, lines: skipped.get(file.path) ? 0 : linesOf(file, "+").length + linesOf(file, "-").length },
  ]);
  const assessed = assessRisk(sizes, config, inputs.floor);
  const risk =
    depth && depth !== "rules"
      ? { tier: depth, reasons: [`set by --tier; assessed as ${assessed.tier}`, ...assessed.reasons] }
      : assessed;

  const readable = depth === "rules" ? [] : included.filter((file) => !isTooWide(file));
  const nobody = (reason = ""): Consultation => ({
    reviewers: [],
    findings: [],
    dropped: { rejected: 0, unanchored: 0, baselined: 0 },
    unread: new Map(readable.map(({ path }) => [path, reason])),
    errors: [],
  });
  const [ruleFindings, { reviewers, findings, dropped, unread, errors }] = await Promise.all([
    runRules({
      files: changed,
      skipped: new Set(changed.map(({ path }) => path).filter((path) => skipped.get(path))),
      base: commitFiles(repo, base),
      head: commitFiles(repo, head),
      config,
    }).then((result) => result.findings),
    readable.length > 0 ? consult(inputs, readable, risk.tier, context).catch(onModelError(nobody)) : nobody(),
  ]);
  for (const { path } of depth === "rules" ? [] : included.filter(isTooWide)) {
    unread.set(path, "A changed line is too long to review. If the file is generated, list it under review.ignore.");
  }

  const files = changed.map(({ path, status }): ReviewRecord["files"][number] => {
    const reason = skipped.get(path) ?? unread.get(path) ?? null;
    return {
      path,
      deleted: status === "deleted",
      state: skipped.get(path) ? "skipped" : unread.has(path) ? "unread" : "reviewed",
      reason,
    };
  });
  const problems = [...new Set([...unread.values(), ...errors])];
  return {
    phase: "review",
    base,
    head,
    status:
      problems.length === 0
        ? "complete"
        : unread.size === included.length && findings.length === 0
          ? "failed"
          : "partial",
    error: problems.slice(0, 3).join(" ") || null,
    risk,
    fullDepth: depth !== "rules" && !isDeeper(assessed.tier, risk.tier),
    danger: findDanger(changed, config),
    reviewers,
    findings: [...ruleFindings, ...findings]
      .map((finding) => ({ ...finding, blocking: blocks(finding, config.review.failOn) }))
      .sort(worstFirst),
    dropped,
    notes: [],
    files,
  };
}

function whySkipped({ path, opaque }: ChangedFile, isIgnored: (path: string) => boolean): string | undefined {
  if (opaque) return opaque;
  if (isLockfile(path) || isGenerated(path)) return "generated";
  return isIgnored(path) && !isPolicy(path) ? "listed in review.ignore" : undefined;
}
