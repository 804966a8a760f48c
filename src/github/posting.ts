import { gzipSync } from "node:zlib";
import type { OpenReview } from "../core/dismissal.ts";
import { isKnownBy } from "../core/finding.ts";
import { count, shortId } from "../core/text.ts";
import { inlineComment, inlineFindings } from "../report/inline-comment.ts";
import { toSarif } from "../report/sarif.ts";
import { bestEffort, type Hub, rereadAfterFaults } from "./hub.ts";
import { listThreads, resolveThreads, type Thread } from "./threads.ts";

interface Posting {
  pull: number;
  review: OpenReview;
  maxComments: number;
  /** Tells apart the jobs that comment as one bot. Each closes only its own threads and alerts. */
  poster: string;
  /** If they were just read. */
  threads?: Thread[];
}

/**
 * Everything but the summary. Safe to repeat. A refusal loses nothing, since the summary has every finding.
 * Returns false if a fault kept some of it back.
 */
export async function postReview(hub: Hub, posting: Posting): Promise<boolean> {
  const { pull } = posting;
  const threads = posting.threads ?? (await rereadAfterFaults(() => listThreads(hub, pull)));
  const inline = await bestEffort(hub, "the inline review", async (again) =>
    postInline(hub, posting, again ? await listThreads(hub, pull) : threads),
  );
  const sarif = await bestEffort(hub, "the SARIF upload", () => uploadSarif(hub, posting));
  const resolved = await bestEffort(hub, "to resolve a thread, which takes contents: write", () =>
    resolveThreads(hub, pull, settledThreads(hub, posting, threads)),
  );
  return inline && sarif && resolved;
}

/** Only such a review shows that what it leaves out is gone. */
function isWhole({ status, fullDepth }: OpenReview): boolean {
  return status === "complete" && fullDepth;
}

async function postInline(hub: Hub, { pull, review, maxComments, poster }: Posting, threads: Thread[]): Promise<void> {
  const posted = threads.filter(({ root }) => root.user.login === hub.login).flatMap(({ keys }) => keys);
  const fresh = inlineFindings(review, maxComments).filter((finding) => !isKnownBy(finding, posted));
  if (fresh.length === 0) return;
  await hub.claim?.();
  await hub.api.rest.pulls.createReview({
    ...hub.at,
    pull_number: pull,
    commit_id: review.head,
    // GitHub lets nobody request changes on their own pull request. The gate does the blocking.
    event: "COMMENT",
    body: `${count(fresh.length, "new finding")} on ${shortId(review.head)}.`,
    comments: fresh.map((finding) => inlineComment(finding, poster)),
  });
}

/** Our threads whose findings are dismissed or fixed. */
function settledThreads({ login }: Hub, { review, poster }: Posting, threads: Thread[]): Thread[] {
  const skipped = new Set(review.files.filter(({ state }) => state === "skipped").map(({ path }) => path));
  return threads.filter(({ root, keys, poster: postedBy }) => {
    if (root.user.login !== login || postedBy !== poster) return false;
    if (review.findings.some((finding) => isKnownBy(finding, keys))) return false;
    return (
      review.dismissed?.some(({ finding }) => isKnownBy(finding, keys)) || (isWhole(review) && !skipped.has(root.path))
    );
  });
}

async function uploadSarif({ api, at }: Hub, { pull, review, poster }: Posting): Promise<void> {
  // An upload closes the alerts that it omits.
  if (!isWhole(review)) return;
  const sarif = gzipSync(JSON.stringify(toSarif(review, poster))).toString("base64");
  await api.rest.codeScanning.uploadSarif({ ...at, commit_sha: review.head, ref: `refs/pull/${pull}/head`, sarif });
}
