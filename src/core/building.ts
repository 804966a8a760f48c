import { awaitApproval, type Decision, hold, pursue } from "./decision.ts";
import type { Attempt, Change, Errand, Facts } from "./facts.ts";
import type { BuildInputs } from "./job.ts";
import { needsApprovalToPush } from "./paths.ts";
import { RETRY } from "./progress.ts";
import { type BuildRecord, passed } from "./record.ts";
import { carriedBy, notCarried, type Remark } from "./remark.ts";
import { digest, listSome, shortId } from "./text.ts";

export type Build = Attempt & { record?: BuildRecord };

export function buildsOf({ attempts }: Facts): Build[] {
  return attempts.filter((attempt): attempt is Build => attempt.phase === "build" && attempt.state !== "lost");
}

/** Whether its commits reached the branch. One that a person's push overtook never does. */
function hasLanded({ attempts, change }: Facts, record: BuildRecord): boolean {
  return passed(record) && (change?.head === record.head || attempts.some(({ head }) => head === record.head));
}

export function landedBuilds(facts: Facts): BuildRecord[] {
  return buildsOf(facts).flatMap(({ record }) => (record && hasLanded(facts, record) ? [record] : []));
}

export function changedNothing(record: BuildRecord | undefined): boolean {
  return record?.status === "complete" && record.head === record.base;
}

/** The builds that are over and done with, so that what they were started for is handled. */
export function concludedBuilds(facts: Facts): Build[] {
  return buildsOf(facts).filter(({ record }) => record && (changedNothing(record) || hasLanded(facts, record)));
}

export function unhandled(facts: Facts, remarks: Remark[]): Remark[] {
  return notCarried(remarks, concludedBuilds(facts));
}

export function answerBuilt(facts: Facts, decision: Decision): void {
  for (const build of concludedBuilds(facts)) {
    const remarks = carriedBy(facts, build);
    if (build.record && remarks.length > 0) decision.answers.push({ kind: "built", remarks, record: build.record });
  }
}

/** Pushes a finished build of this head, whatever was said or went red while it ran. Returns whether there is one. */
export function deliverWaiting(facts: Facts, { head }: Change, decision: Decision): boolean {
  const record = buildsOf(facts).findLast((attempt) => attempt.head === head)?.record;
  if (!record || !passed(record) || hasLanded(facts, record)) return false;
  deliver(facts, decision, record);
  return true;
}

export function build(facts: Facts, decision: Decision, inputs: BuildInputs, errand?: Errand): void {
  const running = buildsOf(facts).find(({ state, head }) => state === "running" && head === facts.change?.head);
  // A second build of one head could never be pushed after the first.
  const { record } = pursue(facts, running ? { ...decision, steps: [], holds: [] } : decision, inputs, errand);
  if (record) deliver(facts, decision, record);
}

function deliver(facts: Facts, decision: Decision, record: BuildRecord): void {
  decision.build = record;
  if (!passed(record)) {
    const text = record.error ? `The build failed. ${record.error}` : nothingChanged(record);
    hold(decision, { state: "fail", text, command: RETRY });
  } else if (facts.change && hasLanded(facts, record)) {
    const text = `${shortId(record.head)} was taken off the branch, so it is not pushed again.`;
    hold(decision, { state: "fail", text, remedy: "Push a fix, or ask for changes in a review." });
  } else if (mayPush(facts, decision, record)) {
    decision.steps.push({ kind: "commit", build: record });
  }
}

export function nothingChanged({ stuck, summary }: BuildRecord): string {
  return `The build changed nothing. ${stuck ?? summary}`;
}

function mayPush(facts: Facts, decision: Decision, record: BuildRecord): boolean {
  const held = record.paths.filter(needsApprovalToPush);
  if (held.length === 0 || facts.task?.remote === false) return true;
  const text = `The build changes ${listSome(held)}, which CI would act on with its secrets. It is not pushed until a writer approves.`;
  // Not the head's own id: leave to push is given before any check or review, and must not pass for leave to merge.
  return awaitApproval(facts, decision, digest(["push", record.head]), { state: "wait", text });
}
