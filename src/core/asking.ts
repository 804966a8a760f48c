import { type Decision, reservedBy } from "./decision.ts";
import type { Facts, Reason } from "./facts.ts";
import type { AskInputs } from "./job.ts";
import { track } from "./progress.ts";

/**
 * Questions are answered one at a time, so that they never reserve much of the change's budget. They hold nothing up,
 * and only a mistake in the config holds them up. One that cannot be answered is told why, and is not taken up again.
 */
export function answerQuestions(facts: Facts, decision: Decision): Decision {
  // Neither a label nor a retry bears on a question.
  const own = { ...facts, task: undefined, commands: facts.commands.filter(({ name }) => name === "cancel") };
  let isBusy = facts.attempts.some(
    ({ phase, state, withdrawn }) => phase === "ask" && state === "running" && !withdrawn,
  );
  for (const question of facts.questions ?? []) {
    const { id, query, base, head, about, site } = question;
    const remarks = [question];
    const decline = (reason: Reason) => decision.answers.push({ kind: "declined", remarks, text: whyNot(reason) });
    const progress = track<AskInputs>(own, { phase: "ask", id, base, head, about, ...query }, reservedBy(decision));
    if (progress.record) decision.answers.push({ kind: "asked", remarks, record: progress.record, site });
    else if (facts.hold?.state === "fail") decline(facts.hold);
    else if (progress.state === "running") decision.running.push(progress.job);
    else if (isBusy) continue;
    else if (progress.state === "held") decline(progress.hold);
    else if (progress.state === "due") {
      decision.steps.push({ kind: "run", job: progress.job, cap: progress.cap, errand: { remarks: [id] } });
      isBusy = true;
    }
  }
  return decision;
}

/** A hold's own remedy speaks of going on, which a declined question does not. */
function whyNot({ text, remedy = "" }: Reason): string {
  const [limit] = /budget\.\w+/.exec(remedy) ?? [];
  return `Could not answer. ${text}${limit ? ` \`${limit}\` sets that limit.` : ""} To try again, ask in a new comment.`;
}
