import { gzipSync } from "node:zlib";
import { messageOf } from "../core/errors.ts";
import type { ReviewRecord } from "../core/record.ts";
import { count, shortId } from "../core/text.ts";
import { marker } from "../report/markdown.ts";
import { findingMarker, inlineComment, inlineFindings } from "../report/review-comment.ts";
import { toSarif } from "../report/sarif.ts";
import { type Api, type Hub, PAGE, statusOf } from "./hub.ts";

export type Comment = Awaited<ReturnType<Api["rest"]["issues"]["listComments"]>>["data"][number];

export function listComments({ api, at }: Hub, issue_number: number): Promise<Comment[]> {
  return api.paginate(api.rest.issues.listComments, { ...at, ...PAGE, issue_number });
}

/** Anyone can copy a marker, so a comment is ours only if we also wrote it. */
function isOurs(
  { login }: Hub,
  { user, body }: { user: { login: string } | null; body?: string },
  start: string,
): boolean {
  return user?.login === login && body?.startsWith(start) === true;
}

/** Keeps one comment of this name, edited in place. */
export async function keepComment(
  hub: Hub,
  issue_number: number,
  comments: Comment[],
  name: string,
  text: string,
): Promise<void> {
  const { api, at } = hub;
  const body = `${marker(name)}\n${text}`;
  const existing = comments.find((comment) => isOurs(hub, comment, marker(name)));
  if (!existing) await api.rest.issues.createComment({ ...at, issue_number, body });
  else if (existing.body !== body) await api.rest.issues.updateComment({ ...at, comment_id: existing.id, body });
}

/** Posts the inline review and the SARIF. Safe to repeat. A refusal loses nothing, since the summary has every finding. */
export async function postReview(
  hub: Hub,
  pull_number: number,
  review: ReviewRecord,
  maxComments: number,
): Promise<void> {
  const warnOn = (statuses: number[], what: string) => (error: unknown) => {
    if (!statuses.includes(statusOf(error) ?? 0)) throw error;
    hub.log(`GitHub refused the ${what}, and the verdict stands without it: ${messageOf(error)}`);
  };
  await Promise.all([
    postInline(hub, pull_number, review, maxComments).catch(warnOn([422], "inline review")),
    uploadSarif(hub, pull_number, review).catch(warnOn([400, 403, 404, 413], "SARIF upload")),
  ]);
}

async function postInline(hub: Hub, pull_number: number, review: ReviewRecord, maxComments: number): Promise<void> {
  const { api, at } = hub;
  const wanted = inlineFindings(review, maxComments);
  if (wanted.length === 0) return;
  const posted = await api.paginate(api.rest.pulls.listReviewComments, { ...at, ...PAGE, pull_number });
  const fresh = wanted.filter((finding) => !posted.some((comment) => isOurs(hub, comment, findingMarker(finding))));
  if (fresh.length === 0) return;
  // COMMENT, because GitHub lets nobody request changes on their own pull request. The gate does the blocking.
  const body = `${count(fresh.length, "new finding")} on ${shortId(review.head)}.`;
  await api.rest.pulls.createReview({
    ...at,
    pull_number,
    commit_id: review.head,
    event: "COMMENT",
    body,
    comments: fresh.map(inlineComment),
  });
}

async function uploadSarif({ api, at }: Hub, pull_number: number, review: ReviewRecord): Promise<void> {
  // An upload closes the alerts that it omits, which only a whole review may do.
  if (review.status !== "complete" || !review.fullDepth) return;
  const sarif = gzipSync(JSON.stringify(toSarif(review))).toString("base64");
  await api.rest.codeScanning.uploadSarif({
    ...at,
    commit_sha: review.head,
    ref: `refs/pull/${pull_number}/head`,
    sarif,
  });
}
