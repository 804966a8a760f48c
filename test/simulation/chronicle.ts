// Writes GitHub's events into the world's past, in the few words that the oracle needs.
import { DEFAULT_REF } from "../support/github/hub.ts";
import { clock } from "./clock.ts";

const PULLPROOF = /^(pullproof|github-actions)\[bot\]$/;

export function chronicle(world, { event, action, actor, payload }) {
  const number = (payload.pull_request ?? payload.issue)?.number;
  const byUs = PULLPROOF.test(actor);
  for (const entry of [entries[event]?.(payload, action, world) ?? []].flat())
    world.note({ by: actor, byUs, ...(number && { number }), ...entry });
}

const subjectEntry = ({ label, issue, changes }, action) =>
  ({
    labeled: { kind: "label", name: label?.name, isOn: true },
    unlabeled: { kind: "label", name: label?.name, isOn: false },
    closed: { kind: "state", isOpen: false },
    reopened: { kind: "state", isOpen: true },
    edited: changes?.body && { kind: "text", text: issue?.body },
  })[action];

const entries = {
  issues: (payload, action) =>
    action === "opened" ? { kind: "issue", text: payload.issue.body } : subjectEntry(payload, action),

  pull_request(payload, action, { hub }) {
    const { head, base, draft, body } = payload.pull_request;
    const now = [
      { kind: "head", sha: head.sha, isForced: !!payload.before && !hub.git.isAncestor(payload.before, head.sha) },
      { kind: "target", branch: base.ref, isChange: action === "edited" },
      { kind: "draft", isDraft: draft },
    ];
    const issue = Number(/^Closes #(\d+)/.exec(body)?.[1]) || undefined;
    if (action === "opened") return [{ kind: "pull", branch: head.ref, issue }, ...now];
    if (action === "enqueued") return { kind: "enqueue", readFrom: clock.owner?.wokeAt };
    if (action === "synchronize") return now[0];
    if (action === "reopened") return [subjectEntry(payload, action), now[0]];
    if (payload.changes?.base) return now[1];
    return /draft|ready/.test(action) ? now[2] : subjectEntry(payload, action);
  },

  push({ ref, after }, _action, world) {
    if (ref !== DEFAULT_REF) return undefined;
    const merged = world.hub.issues.find(({ pull }) => pull?.mergeSha === after);
    const base = { kind: "base", tip: after, config: world.config() };
    if (!merged) return base;
    const { number, pull } = merged;
    // Only Pullproof merges or enqueues here, so what the queue lands is its doing too.
    const queued = world.past.findLast((entry) => entry.kind === "enqueue" && entry.number === number);
    const readFrom = queued?.readFrom ?? clock.owner?.wokeAt;
    return [{ kind: "merge", number, head: pull.head, readFrom }, base].map((entry) => ({ ...entry, byUs: true }));
  },

  issue_comment: ({ comment: { id, body } }, action) => ({
    kind: action === "created" ? "comment" : "edit",
    id,
    text: body,
  }),
  pull_request_review: ({ review }) => ({ kind: "verdict", state: review.state, sha: review.commit_id }),
  pull_request_review_comment: ({ comment }, action) =>
    action === "created" ? { kind: "comment", id: comment.id, text: comment.body, thread: comment.in_reply_to_id } : [],
  merge_group: ({ merge_group: { head_sha, head_ref, base_sha } }) => ({
    ...{ kind: "group", sha: head_sha, base: base_sha },
    number: Number(/pr-(\d+)/.exec(head_ref)[1]),
  }),
  repository_dispatch: ({ client_payload }) => ({ kind: "dispatch", ...client_payload, readFrom: clock.owner?.wokeAt }),
  status: ({ context, sha, state }) => (context === "Pullproof" ? [] : { kind: "signal", name: context, sha, state }),

  workflow_run: ({ workflow_run: { id, name, head_sha, conclusion } }) =>
    name === "CI" ? { kind: "signal", byUs: false, name: "test", run: id, sha: head_sha, state: conclusion } : [],
};
