import { type Cost, FREE, fits, lesser, limitOf, phaseCap, scale, sumCosts } from "./cost.ts";
import type { Attempt, Facts, Reason } from "./facts.ts";
import { type Inputs, inputsDigest, type Job } from "./job.ts";
import { retryTime } from "./outage.ts";
import { type Phase, type PhaseRecord, passed, type RecordOf } from "./record.ts";
import { count } from "./text.ts";

export const RETRY = "/pullproof retry";

/** Where one job stands. `record` is its newest result, passing or not. */
export type Progress<P extends Phase = Phase> = { record?: RecordOf<P>; earlier: RecordOf<P>[] } & (
  | { state: "due"; job: Job; cap: Cost }
  | { state: "running"; job: Job }
  | { state: "ended"; hold?: Reason }
  | { state: "held"; hold: Reason }
);

export function newestCommand({ commands }: Facts): number {
  return commands.at(-1)?.id ?? 0;
}

export function retryAskedSince({ commands }: Facts, { retryMark }: Attempt): boolean {
  return commands.some(({ name, id }) => name === "retry" && id > retryMark);
}

/** Who cancelled this run on someone's pull request, unless a writer has since asked for more. */
export function cancellerOf({ task, commands }: Facts, { retryMark }: Attempt): string | undefined {
  const word = commands.findLast(({ name }) => ["cancel", "retry", "review", "merge", "fix"].includes(name));
  return !task && word?.name === "cancel" && word.id > retryMark ? word.by : undefined;
}

/** `reserved` is for the jobs that start together with this one, which are not yet among the facts. */
export function track<I extends Inputs>(facts: Facts, inputs: I, reserved = FREE): Progress<I["phase"]> {
  const { phase } = inputs;
  const prefix = inputsDigest(`${facts.subject} ${facts.task?.branch ?? ""}`, inputs, facts.config);
  const tries = facts.attempts.filter(({ key }) => key.startsWith(prefix));
  const earlier = tries.flatMap(({ record }) => (record?.phase === phase ? [record as RecordOf<I["phase"]>] : []));
  const last = tries.at(-1);

  const stop = whyNotRepeated(facts, tries);
  if (stop) return { state: "held", hold: stop, earlier };
  if (last?.state === "running") return { state: "running", job: { ...inputs, key: last.key }, earlier };
  if (last?.record && (isFinal(last.record) || !retryAskedSince(facts, last))) {
    const { now } = facts;
    const mayRepeat = now && !isFinal(last.record) && !cancellerOf(facts, last);
    const time = mayRepeat ? retryTime(tries.filter((attempt) => !retryAskedSince(facts, attempt))) : undefined;
    if (!time || !now || now < time)
      return { state: "ended", record: earlier.at(-1), earlier, hold: time ? awaitProvider(phase, time) : undefined };
  }
  const newest = facts.attempts.at(-1);
  if (newest && facts.attempts.length >= facts.config.budget.runs && !retryAskedSince(facts, newest)) {
    const text = `This change has had ${count(facts.attempts.length, "run")}, so the ${phase} does not start.`;
    const hold: Reason = { state: "fail", text, remedy: "Raise budget.runs, or allow one more:", command: RETRY };
    return { state: "held", hold, earlier };
  }
  const allowed = allowance(facts, inputs, reserved);
  if ("text" in allowed) return { state: "held", hold: allowed, earlier };
  return { state: "due", job: { ...inputs, key: `${prefix}-${tries.length + 1}` }, cap: allowed, earlier };
}

function awaitProvider(phase: Phase, time: string): Reason {
  const when = `${time.slice(0, 16).replace("T", " ")} UTC`;
  const text = `A provider's quota or outage stopped the ${phase}. It is tried again after ${when}.`;
  return { state: "wait", text, remedy: "To try now, comment:", command: RETRY };
}

/** A job with no record runs again unasked only once, and only if that would change nothing that people have seen. */
function whyNotRepeated(facts: Facts, tries: Attempt[]): Reason | undefined {
  const last = tries.at(-1);
  if (!last || last.record) return undefined;
  const { phase, url, state, expired } = last;
  const again = (state: Reason["state"], text: string, remedy: string) => ({ state, text, remedy, command: RETRY });
  const canceller = cancellerOf(facts, last);
  if (canceller) return again("wait", `${canceller} cancelled the ${phase}.`, "Push a commit, or comment:");
  if (state === "running" || retryAskedSince(facts, last)) return undefined;
  if (expired && (phase === "plan" || phase === "build"))
    return again("fail", `The ${phase}'s record has expired, and a new ${phase} may differ.`, `To ${phase} afresh:`);
  const isMishap = (attempt: Attempt) => attempt.state === "lost" && !attempt.withdrawn && !attempt.expired;
  const mishaps = tries.filter((attempt) => isMishap(attempt) && !retryAskedSince(facts, attempt));
  const remedy = `Read its log${url ? ` at ${url}` : " in the Actions tab"}, then try again.`;
  return mishaps.length > 1 ? again("fail", `The ${phase} run left no record.`, remedy) : undefined;
}

/** A complete review stands even when it blocks: asking again until a model misses the fault proves nothing. */
function isFinal(record: PhaseRecord): boolean {
  if (record.phase === "plan") return record.plan !== null;
  return passed(record) || (record.phase === "review" && record.status === "complete");
}

function allowance({ config, attempts, spentToday }: Facts, inputs: Inputs, reserved: Cost): Cost | Reason {
  const { phase } = inputs;
  if (phase === "check" || (phase === "review" && inputs.depth === "rules")) return FREE;
  const wanted = phaseCap(config, phase);
  const spent = sumCosts([reserved, ...attempts.map(({ cost }) => cost)]);
  const cap = lesser(wanted, sumCosts([limitOf(config, "issue"), scale(spent, -1)]));
  // A run that could only start and not finish would waste what is left.
  if (!fits(scale(wanted, 0.1), cap)) {
    const remedy = "Raise budget.issueUsd (budget.issueTokens for a model with no known price).";
    return { state: "fail", text: `The budget for this change is spent, so the ${phase} cannot start.`, remedy };
  }
  const leftToday = sumCosts([limitOf(config, "daily"), scale(spentToday, -1), scale(reserved, -1)]);
  // Asking room for the whole cap would let a small daily budget start one phase a day.
  if (!fits(scale(cap, 0.5), leftToday)) {
    const remedy = "It starts after midnight UTC, or when you raise budget.dailyUsd or budget.dailyTokens.";
    return { state: "wait", text: `Today's budget has no room for the ${phase}.`, remedy };
  }
  return lesser(cap, leftToday);
}
