import type { Decision } from "../core/decide.ts";
import type { Facts } from "../core/facts.ts";
import { isShutByMoreThanBase } from "../core/gate.ts";
import { digest } from "../core/text.ts";
import type { Entry, Ledger } from "./ledger.ts";

/** A look costs about 20 requests, and hundreds of pull requests may be open. */
const RESTING_PER_SWEEP = 5;

export interface Wake {
  /** Issues and pull requests that an event named. */
  numbers: Iterable<number>;
  /** Commits on which CI has reported. */
  commits?: Iterable<string>;
  /** The ledger's subjects to look at as well. */
  also?: "watched" | "all";
}

/** Which of the ledger's subjects a wake-up is for. */
export function subjectsDue({ subjects }: Ledger, { also, commits }: Wake): number[] {
  const reported = new Set(commits);
  const due: number[] = [];
  const resting: number[] = [];
  for (const [subject, { watch, closedAt, restsOn }] of Object.entries(subjects)) {
    if (watch || (restsOn && reported.has(restsOn))) due.push(Number(subject));
    else if (also === "all" && !closedAt) (restsOn ? resting : due).push(Number(subject));
  }
  // Starting anywhere gives each its turn, with nothing to remember.
  const start = Number.parseInt(digest(Date.now()).slice(0, 8), 16) % resting.length;
  return [...due, ...[...resting.slice(start), ...resting.slice(0, start)].slice(0, RESTING_PER_SWEEP)];
}

/** What must bring us back to a subject, beside an event that names it. */
export function attentionFor(
  entry: Entry,
  facts: Facts,
  decision: Decision,
  hasWork: boolean,
): Pick<Entry, "watch" | "restsOn"> {
  const isBusy = hasWork || awaitsMerge(entry, facts, decision) || entry.attempts.some(({ end }) => !end);
  if (!isBusy && canRest(facts, decision)) return { watch: false, restsOn: decision.gate?.head };
  return { watch: awaitsCi(decision) || isBusy, restsOn: undefined };
}

/** Someone else's pull request, whose gate neither a new base nor a new day would open. */
function canRest({ task, pull, questions }: Facts, { gate, holds, review }: Decision): boolean {
  if (task || !gate || holds.length > 0 || questions?.length) return false;
  // The end of a workflow that `control` does not name sends it no event.
  if (review?.fullDepth !== false && pull?.signals.some(({ state }) => state === "running")) return false;
  return isShutByMoreThanBase(gate);
}

/** Where only the rules ran, no result of CI can open the gate. */
function awaitsCi({ gate, review }: Decision): boolean {
  if (!gate || review?.fullDepth === false) return false;
  return [gate.conditions.tests, gate.conditions.signals].some(({ state }) => state !== "pass");
}

/** Anyone may add it to the merge queue, which then waits for our answer. */
function awaitsMerge({ place }: Entry, { pull }: Facts, { gate }: Decision): boolean {
  return !!((place && (!place.request || place.until)) || (pull?.queue && gate?.state === "pass"));
}
