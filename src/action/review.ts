import * as core from "@actions/core";
import { context } from "@actions/github";
import { z } from "zod";
import { phaseCap } from "../core/cost.ts";
import { UserError } from "../core/errors.ts";
import { firstJob, type ReviewInputs } from "../core/job.ts";
import { passed, type ReviewRecord, shaSchema } from "../core/record.ts";
import { findMergeBase, type Hub, statusOf } from "../github/hub.ts";
import { readPolicy } from "../github/policy.ts";
import { keepComment, listComments, postReview } from "../github/posting.ts";
import { createContext } from "../phases/context.ts";
import { runPhase } from "../phases/run.ts";
import { withClone } from "../repo/remote.ts";
import { reviewMarkdown } from "../report/review-comment.ts";
import { printable, reviewText } from "../report/terminal.ts";
import { reviewVerdict } from "../report/words.ts";

const side = z.object({ sha: shaSchema, ref: z.string(), repo: z.object({ id: z.int() }).nullable() });
const pullSchema = z.object({
  number: z.int(),
  title: z.string(),
  body: z.string().nullish(),
  draft: z.boolean().optional(),
  labels: z.array(z.object({ name: z.string() })),
  head: side,
  base: side,
});

/** The one-step review. It runs none of the change's code, and is never merge evidence: the change controls its workflow. */
export async function reviewPull(hub: Hub): Promise<void> {
  const pull = pullSchema.safeParse(context.payload.pull_request).data;
  if (!pull)
    throw new UserError('The one-step review needs a pull request. Give its workflow the trigger "pull_request".');
  const head = pull.head.sha;
  const [{ config, mistake, cloneUrl }, base] = await Promise.all([
    readPolicy(hub),
    findMergeBase(hub, pull.base.ref, head),
  ]);
  if (mistake) throw new UserError(mistake);

  const inputs: ReviewInputs = {
    phase: "review",
    base,
    head,
    intent: `${pull.title}\n\n${pull.body ?? ""}`.trim(),
    floor: pull.labels.some(({ name }) => name === "risk:high") ? "high" : "low",
    depth: pull.draft && config.review.on !== "always" ? "rules" : undefined,
  };
  const review = await withClone({ url: cloneUrl, token: await hub.token() }, { commits: [base, head] }, (repo) =>
    runPhase(
      firstJob("one-step", inputs, config),
      createContext({ repo, config, cap: phaseCap(config, "review"), sandbox: true, log: hub.log }),
    ),
  );
  hub.log(reviewText(review));
  await core.summary.addRaw(reviewMarkdown(review)).write();

  try {
    await keepComment(hub, pull.number, await listComments(hub, pull.number), "review", reviewMarkdown(review));
    await postReview(hub, pull.number, review, config.review.maxComments);
  } catch (error) {
    if (statusOf(error) !== 403) throw error;
    core.notice(
      "This token cannot comment, as on a pull request from a fork or a dependency bot. Findings are shown as annotations.",
    );
    annotate(review);
  }
  if (passed(review)) return;
  const keyless =
    review.spend.requests === 0 && review.status !== "complete" && pull.head.repo?.id !== pull.base.repo?.id;
  const why = keyless
    ? "A fork's pull request gets no model key, so only the rules ran. The App or the workflows can review it."
    : review.error;
  core.setFailed(printable(`${reviewVerdict(review)}. ${why ?? ""}`));
}

function annotate({ findings }: ReviewRecord): void {
  const levels = { critical: core.error, warning: core.warning, note: core.notice };
  for (const { severity, title, body, path, line, endLine } of findings) {
    levels[severity](printable(body), { title: printable(title), file: printable(path), startLine: line, endLine });
  }
}
