import { type Decision, hold } from "./decision.ts";
import { checkInputs, pursueCheck } from "./evidence.ts";
import type { Change, Facts } from "./facts.ts";
import { gate, isShutByMoreThanBase } from "./gate.ts";
import { RETRY, retryAskedSince, track } from "./progress.ts";
import { passed } from "./record.ts";

/** A moved base is tested last, since it may well move again, and for one pull request at a time. */
export function catchUp(facts: Facts, change: Change, decision: Decision, willMerge: boolean): void {
  const { pull, task, line } = facts;
  const verdict = gate({ ...facts, change }, decision);
  if (verdict.conditions.base.state !== "wait" || isShutByMoreThanBase(verdict)) return;
  if (pull?.mustBeUpToDate) {
    decision.update = task !== undefined && willMerge && takeTurn(facts, decision);
    return;
  }
  const { state } = track(facts, checkInputs(facts, decision, change.baseTip, change.head));
  if (state === "due" && pull && !mayRetest(facts, change, decision, willMerge)) return;
  if (state === "running" && willMerge && line?.own?.state === "turn") decision.place = "turn";
  decision.retest = pursueCheck(facts, decision, change.baseTip, change.head).record;
}

export function takeTurn({ line }: Facts, decision: Decision): boolean {
  decision.place = line?.holder ? "waiting" : "turn";
  if (!line?.holder) return true;
  hold(decision, {
    state: "wait",
    text: `In line behind #${line.holder}, since pull requests merge one at a time.`,
    remedy: `It goes on by itself. To pass #${line.holder}, cancel that.`,
  });
  return false;
}

/** One that is likely to be red, or that we will not merge, never takes the turn and never delays one that is in line. */
function mayRetest(facts: Facts, change: Change, decision: Decision, willMerge: boolean): boolean {
  const last = facts.attempts.findLast(
    ({ record }) => record?.phase === "check" && record.head === change.head && record.base !== change.mergeBase,
  );
  const isAsked = last !== undefined && retryAskedSince(facts, last);
  const wasRed = last?.record !== undefined && !passed(last.record);
  if (willMerge && (isAsked || !wasRed)) return takeTurn(facts, decision);
  if (isAsked) return true;
  if (!willMerge && last) {
    const text = "It was tested with an older tip of the base.";
    hold(decision, { state: "wait", text, remedy: "Before you merge it by hand, comment:", command: RETRY });
    return false;
  }
  if (!facts.line?.holder && !facts.line?.othersWait) return true;
  decision.place = "spare";
  const text = `${wasRed ? "It failed with an older tip of the base, so it" : "It"} is tested once those in line have merged.`;
  const sooner = wasRed
    ? { remedy: "To put it in line, comment:", command: RETRY }
    : { remedy: "Or update the branch." };
  hold(decision, { state: "wait", text, ...sooner });
  return false;
}
