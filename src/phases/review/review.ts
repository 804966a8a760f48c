import { BASELINE_PATH, parseBaseline } from "../../core/baseline.ts";
import { blocks, type Finding, worstFirst } from "../../core/finding.ts";
import type { ReviewInputs } from "../../core/job.ts";
import type { Outcome, ReviewRecord } from "../../core/record.ts";
import { readChange } from "../../repo/change.ts";
import { withWorkspaceOnDemand } from "../../repo/on-demand.ts";
import { maskAll } from "../../repo/secrets.ts";
import { commitFiles } from "../../repo/tree.ts";
import type { Context } from "../context.ts";
import { planExamination } from "./aside.ts";
import { openDesk } from "./desk.ts";
import { askModels, type Opinion } from "./opinion.ts";
import { onModelError } from "./read.ts";
import { type Scope, scopeOf } from "./scope.ts";

export async function review(inputs: ReviewInputs, context: Context): Promise<Outcome<"review">> {
  const { base, head } = inputs;
  const { config, repo } = context;
  const [changed, baseline] = await Promise.all([
    readChange(repo, base, head),
    // From the base, so that a change cannot accept its own findings.
    inputs.whole === "afresh" ? undefined : commitFiles(repo, inputs.whole ? head : base).read(BASELINE_PATH),
  ]);
  const accepted = parseBaseline(baseline);
  const scope = scopeOf(changed, inputs, config);
  const { skipped, included, refusal } = scope;

  const needsModels = inputs.depth !== "rules" && included.length > 0 && !refusal;
  const { imported } = inputs;
  const specimen = {
    repo,
    config,
    base,
    head,
    changed,
    imported,
    skipped: new Set(skipped.keys()),
    isTooLarge: !!refusal,
  };
  const examined = await planExamination(specimen, scope.lines, needsModels);
  const rulesAlone = async (whyUnread?: string): Promise<Opinion> => {
    const { findings: all } = await examined().ruled;
    const findings = all.filter(({ id }) => !accepted.has(id));
    const unread = new Map(whyUnread ? included.map(({ path }) => [path, whyUnread]) : []);
    const dropped = { rejected: 0, unanchored: 0, baselined: all.length - findings.length };
    return { reviewers: [], findings, dropped, notes: inputs.notes ?? [], unread, reused: new Set(), errors: [] };
  };
  const withModels = () =>
    withWorkspaceOnDemand({ ...context, base: inputs.whole ? head : base, head, bestEffort: true }, async (workspace) =>
      askModels(
        await openDesk(inputs, scope, context, inputs.mayRun && config.review.reproduce ? workspace : undefined),
        examined,
        accepted,
      ),
    ).catch(onModelError(rulesAlone));
  const { findings, unread, reused, errors, ...opinion } = await (needsModels ? withModels() : rulesAlone(refusal));
  const [{ suppressions, unparsed }, danger] = await Promise.all([examined().ruled, examined().danger]);

  const problems = [...new Set([...unread.values(), ...errors])];
  const readNothing =
    unread.size === included.length &&
    findings.every(({ sources }) => !opinion.reviewers.some(({ model }) => sources.includes(model)));
  const shown = (await masked(findings)).map((each) => ({ ...each, blocking: blocks(each, config.review.failOn) }));
  const reasons = await maskAll(suppressions.map(({ reason }) => reason));
  return {
    phase: "review",
    base,
    head,
    status: problems.length === 0 ? "complete" : readNothing ? "failed" : "partial",
    error: problems.slice(0, 3).join(" ") || null,
    risk: scope.risk,
    fullDepth: scope.fullDepth,
    danger,
    ...opinion,
    suppressions: suppressions.map((each, at) => ({ ...each, reason: reasons[at] ?? "" })),
    unparsed,
    findings: shown.sort(worstFirst),
    files: accountForFiles(scope, unread, reused),
  };
}

/** Another tool's message may quote a secret. */
async function masked(findings: Finding[]): Promise<Finding[]> {
  const texts = await maskAll(findings.flatMap(({ title, body, suggestion }) => [title, body, suggestion ?? ""]));
  return findings.map((finding, at) => {
    const [title = "", body = "", suggestion] = texts.slice(3 * at, 3 * at + 3);
    return { ...finding, title, body, suggestion: suggestion === finding.suggestion ? suggestion : null };
  });
}

function accountForFiles(
  { changed, skipped }: Scope,
  unread: Map<string, string>,
  reused: Set<string>,
): ReviewRecord["files"] {
  return changed.map(({ path, status }) => ({
    path,
    deleted: status === "deleted",
    state: skipped.has(path) ? "skipped" : unread.has(path) ? "unread" : reused.has(path) ? "reused" : "reviewed",
    reason: skipped.get(path) ?? unread.get(path) ?? null,
  }));
}
