import type { Decision } from "../core/decision.ts";
import type { Facts } from "../core/facts.ts";
import { idsOf, type Remark } from "../core/remark.ts";
import { answerText } from "../report/answers.ts";
import { marker } from "../report/markdown.ts";
import { type Comment, findOurs, listComments } from "./comments.ts";
import { bestEffort, type Hub } from "./hub.ts";
import { listReviewComments } from "./threads.ts";

/**
 * One reply in each writer's thread, and one comment for the rest. A reply in a bot's thread would set it off again.
 * Returns the ids of the remarks that need no further try.
 */
export async function postAnswers(hub: Hub, facts: Facts, decision: Decision): Promise<string[]> {
  const answered: string[] = [];
  for (const answer of decision.answers) {
    const places = new Map(answer.remarks.map((remark) => [`${remark.on} ${remark.thread}`, remark]));
    const text = answerText(answer, facts, decision);
    const sent: boolean[] = [];
    for (const remark of text ? places.values() : []) sent.push(await reply(hub, remark, `answer:${remark.id}`, text));
    if (sent.every(Boolean)) answered.push(...idsOf(answer.remarks));
  }
  return answered;
}

/** Posts the reply of this name, unless it is there already. Returns whether it needs no further try. */
export function reply(hub: Hub, { on, thread }: Pick<Remark, "on" | "thread">, name: string, text: string) {
  const { api, at } = hub;
  const body = `${marker(name)}\n${text}`;
  return bestEffort(hub, "a reply", async () => {
    await hub.claim?.();
    if (
      findOurs<Pick<Comment, "user" | "body">>(hub, await (thread ? listReviewComments : listComments)(hub, on), name)
    )
      return;
    // The look may have used up the lease.
    await hub.claim?.();
    if (thread) await api.rest.pulls.createReplyForReviewComment({ ...at, pull_number: on, comment_id: thread, body });
    else await api.rest.issues.createComment({ ...at, issue_number: on, body });
  });
}
