import type { Decision } from "../core/decision.ts";
import type { Facts } from "../core/facts.ts";
import type { Remark } from "../core/remark.ts";
import { answerText } from "../report/answers.ts";
import { marker } from "../report/markdown.ts";
import { listComments } from "./comments.ts";
import { bestEffort, type Hub } from "./hub.ts";
import { listReviewComments } from "./threads.ts";

/** One reply in each writer's thread, and one comment for the rest. A reply in a bot's thread would set it off again. */
export async function postAnswers(hub: Hub, facts: Facts, decision: Decision): Promise<void> {
  for (const answer of decision.answers) {
    const places = new Map(answer.remarks.map((remark) => [`${remark.on} ${remark.thread}`, remark]));
    const text = answerText(answer, facts, decision);
    for (const remark of places.values())
      await bestEffort(hub, `the answer to ${remark.by}`, (again) => reply(hub, remark, text, again));
  }
}

async function reply(hub: Hub, { id, on, thread }: Remark, text: string, again: boolean): Promise<void> {
  const { api, at, login } = hub;
  const mark = marker(`answer:${id}`);
  const stored = again ? await (thread ? listReviewComments : listComments)(hub, on) : [];
  if (stored.some(({ user, body }) => user?.login === login && body?.startsWith(mark))) return;
  const body = `${mark}\n${text}`;
  if (thread) await api.rest.pulls.createReplyForReviewComment({ ...at, pull_number: on, comment_id: thread, body });
  else await api.rest.issues.createComment({ ...at, issue_number: on, body });
}
