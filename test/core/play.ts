// Drives `decide` as the controller does, with made-up records in place of workers.
import { expect } from "vitest";
import { FREE } from "../../src/core/cost.ts";
import { decide } from "../../src/core/decide.ts";
import { approval, BASE, exited, LATER, pullFacts, records, task } from "./facts.ts";

export const BUILT = "plan build commit open check review";
export const REBUILT = "build commit check review";
export const RED = { check: { commands: exited(1) } };

export const issueFacts = (changes) => ({ ...pullFacts({ task, ...changes }), change: undefined, pull: undefined });
export const said = ({ holds }) => holds.map(({ text }) => text).join(" ");

export const always = (outcomes) => (job) => outcomes[job.phase];

/** Applies steps until none is left. `outcome` gives what differs from a passing record, or "lost" or "running". */
export function play(facts, outcome = () => ({}), inspect = () => {}) {
  const [taken, jobs, answered] = [[], [], []];
  for (let decision = decide(facts); ; decision = decide(facts)) {
    inspect(decision);
    answered.push(...decision.answers);
    facts.remarks = facts.remarks?.filter((remark) => !answered.some(({ remarks }) => remarks.includes(remark)));
    for (const step of decision.steps) {
      taken.push(step.job?.phase ?? step.kind);
      if (step.job) jobs.push(step.job);
      apply(facts, step, outcome, jobs);
    }
    if (decision.steps.length === 0 || taken.includes("merge"))
      return { ...decision, taken: taken.join(" "), jobs, answered };
    expect(taken.length).toBeLessThan(100);
  }
}

function apply(facts, step, outcome, jobs) {
  const { kind } = step;
  if (kind === "run") facts.attempts.push(attempt(facts, step, outcome(step.job)));
  if (kind === "commit") push(facts, step.build.head, jobs.find(({ key }) => key === step.build.key)?.mergeWith);
  if (kind === "open") {
    facts.pull = { ...pullFacts().pull, draft: step.draft, draftedByUs: step.draft };
    push(facts, facts.change.head);
  }
  if (kind === "draft" || kind === "ready")
    Object.assign(facts.pull, { draft: kind === "draft", draftedByUs: kind === "draft" });
}

/** Moves the branch. A writer approves each head at once, and CI starts afresh. */
export function push(facts, head, merged) {
  facts.change = { mergeBase: BASE, baseTip: BASE, ...facts.change, head, ...(merged && { mergeBase: merged }) };
  if (facts.pull)
    Object.assign(facts.pull, { reviews: [{ ...approval, commit: head }], signals: [], conflicts: false });
}

function attempt({ attempts, commands }, { job, cap, errand }, outcome = {}) {
  const { phase, key, base, head } = job;
  const retryMark = commands.findLast(({ name }) => name === "retry")?.id ?? 0;
  const started = { phase, key, head, errand, retryMark, endedAt: LATER };
  const commits = phase === "build" ? { base: head, head: `${attempts.length}`.padStart(40, "d") } : { base, head };
  const record = { ...records[phase], key, ...commits, ...(typeof outcome === "object" && outcome) };
  if (outcome === "lost") return { ...started, state: "lost", cost: cap };
  const ended = { state: "recorded", cost: FREE, record };
  if (outcome !== "running") return { ...started, ...ended };
  const running = { ...started, state: "running", cost: cap, finish: () => Object.assign(running, ended) };
  return running;
}
