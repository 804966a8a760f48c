import { sumCosts } from "../core/cost.ts";
import type { Decision } from "../core/decide.ts";
import type { Facts, Reason } from "../core/facts.ts";
import type { Gate } from "../core/gate.ts";
import type { Plan } from "../core/plan.ts";
import { describeRun, failedCommands } from "../core/record.ts";
import { clip, clipMiddle, count, inert, oneLine, shortId } from "../core/text.ts";
import type { Background } from "./five-points.ts";
import { block, fitSections, folded, plain, reasonList } from "./markdown.ts";
import { planBackground, planMarkdown } from "./plan.ts";
import { FULL_RECORD, reviewSections } from "./review-comment.ts";
import { reasonsText } from "./terminal.ts";
import { describeCost, gateTitle } from "./words.ts";

const UNDER_WAY = { plan: "Planning", build: "Building", check: "Testing", review: "Reviewing" };

function underWay({ running, steps }: Decision): string[] {
  return [...running, ...steps.flatMap((step) => (step.kind === "run" ? [step.job] : []))].map(
    ({ phase }) => UNDER_WAY[phase],
  );
}

function heldDiff({ build, holds }: Decision): string | false {
  return holds.length > 0 && !!build?.heldDiff && block(clip(build.heldDiff, 30_000), "diff");
}

function runsSection({ attempts }: Facts): string {
  const rows = attempts.slice(-30).map(({ phase, state, cost, url }) => {
    const spent = state === "running" ? "" : plain(describeCost(cost));
    return `| ${url ? `[${phase}](${url})` : phase} | ${state} | ${spent} |`;
  });
  const total = describeCost(sumCosts(attempts.filter(({ state }) => state !== "running").map(({ cost }) => cost)));
  return attempts.length > 0
    ? folded(`${count(attempts.length, "run")}, ${total}`, ["| Run | State | Cost |", "|-|-|-|", ...rows].join("\n"))
    : "";
}

/** The one comment on the issue. Once there is a pull request, the news is there. */
export function issueStatus(facts: Facts, decision: Decision): string {
  const { pull } = facts;
  const { holds } = decision;
  const plan = decision.plan?.plan;
  const stopped = holds.some(({ state }) => state === "fail") ? "Stopped" : "Waiting";
  const state = pull ? `See #${pull.number}` : holds.length > 0 ? stopped : (underWay(decision)[0] ?? "Building");
  return fitSections(
    [
      `### Pullproof: ${state}`,
      !pull && reasonList(holds),
      !pull && heldDiff(decision),
      !!plan && `**Plan: ${plain(plan.title)}**\n\n${planMarkdown(plan)}`,
      ...(decision.plan ? planBackground(decision.plan) : []),
      !pull && runsSection(facts),
    ],
    "The run's artifact has all of it.",
  );
}

/** It can become a commit's message, where a code span is no protection. */
export function pullBody(issue: number, plan: Plan): string {
  return fitSections([`Closes #${issue}`, inert(planMarkdown(plan))], "The issue has the plan.");
}

/** The one comment on the pull request. */
export function pullSummary(
  facts: Facts,
  decision: Decision,
  gate: Gate,
  { origin, mergedAs }: Pick<Background, "origin"> & { mergedAs?: string },
): string {
  const busy = underWay(decision)
    .join(" and ")
    .replace(/ and \w/g, (words) => words.toLowerCase());
  const title = mergedAs ? `Merged as ${shortId(mergedAs)}` : [gateTitle(gate), busy].filter(Boolean).join(". ");
  const failures = [decision.check, decision.retest].flatMap((check) => failedCommands(check?.commands ?? []));
  return fitSections(
    [
      `### Pullproof: ${title}`,
      gateMarkdown(decision, gate),
      heldDiff(decision),
      ...(decision.review
        ? reviewSections(decision.review, { origin, tests: gate.conditions.tests, afterDismissal: "" })
        : []),
      ...failures.map((run) =>
        folded("Output of a failed check", `${plain(describeRun(run))}\n\n${block(clipMiddle(run.output, 4000))}`),
      ),
      runsSection(facts),
    ],
    FULL_RECORD,
  );
}

export function gateMarkdown({ holds }: Decision, gate: Gate): string {
  const reasons = [...holds, ...Object.values(gate.conditions)].map((reason) => reasonList([reason]));
  // Whole reasons are left out, since a cut inside a code span would bring its text to life.
  return fitSections(reasons, "`pullproof gate --pr` prints all of it.", "\n");
}

/** A line of someone's own in a commit's message could pass for a trailer. */
function onOneLine(reason: Reason): Reason {
  return { ...reason, text: oneLine(reason.text), children: reason.children?.map(onOneLine) };
}

/** Records expire with their artifacts, so the merge commit keeps the gist. */
export function evidenceSummary({ attempts }: Facts, { check, retest, review }: Decision, gate: Gate): string {
  const keys = [check, retest, review].map((record) => record?.key);
  const runs = attempts
    .filter(({ key, url }) => url && keys.includes(key))
    .map(({ phase, url }) => `Evidence-${phase}: ${url}`);
  return [`Evidence for ${gate.head}:`, inert(reasonsText(Object.values(gate.conditions).map(onOneLine))), "", ...runs]
    .join("\n")
    .trim();
}
