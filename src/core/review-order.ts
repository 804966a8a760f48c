import type { Change, Facts, Pull } from "./facts.ts";
import { isKnownBy, keysOf, worstFirst } from "./finding.ts";
import type { ReviewInputs } from "./job.ts";
import { planText } from "./plan.ts";
import type { PlanRecord, ReviewRecord } from "./record.ts";

/** Why no model may be paid to read this pull request yet. */
export function whyNotReviewed({ task, config, commands }: Facts, pull: Pull): string | undefined {
  if (task || commands.some(({ name }) => name === "review" || name === "merge")) return undefined;
  if (!pull.fromFork && commands.some(({ name }) => name === "fix")) return undefined;
  if (!pull.authorIsWriter) return "the author is not a person with write access";
  if (config.review.on === "request") return "review.on is request";
  return pull.draft && config.review.on === "ready" ? "this is a draft" : undefined;
}

export function reviewInputs({ task, pull }: Facts, { head, mergeBase }: Change, planned?: PlanRecord): ReviewInputs {
  const { title, body } = planned?.task ?? pull ?? { title: "", body: "" };
  // Without its tasks, so that a reviewer does not take a mistaken step for what was wanted.
  const plan = planned?.plan && `The plan: ${planText({ ...planned.plan, tasks: [] })}`;
  return {
    phase: "review",
    base: mergeBase,
    head,
    floor: pull?.labels.includes("risk:high") ? "high" : (planned?.risk.tier ?? "low"),
    intent: [title, body, plan].filter(Boolean).join("\n\n"),
    built: task !== undefined,
    // The job that would run the code also holds the model keys. What we built has run there already.
    mayRun: pull !== undefined && !pull.fromFork && (task !== undefined || pull.authorIsWriter),
  };
}

/** A blocking finding on unchanged code outlives a retry. */
export function keepBlockers(review: ReviewRecord, earlier: ReviewRecord[]): ReviewRecord {
  let { findings } = review;
  for (const blocker of earlier.flatMap((record) => record.findings.filter(({ blocking }) => blocking))) {
    const twins = findings.filter((finding) => isKnownBy(finding, keysOf(blocker)));
    if (!twins.some(({ blocking }) => blocking))
      findings = [...findings.filter((kept) => !twins.includes(kept)), blocker];
  }
  return { ...review, findings: findings.toSorted(worstFirst) };
}
