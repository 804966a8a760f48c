import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import * as core from "@actions/core";
import { context } from "@actions/github";
import { phaseCap } from "../core/cost.ts";
import { applyDismissals, type OpenReview } from "../core/dismissal.ts";
import { firstJob, type ReviewInputs } from "../core/job.ts";
import type { Note } from "../core/note.ts";
import { passed } from "../core/record.ts";
import { digest } from "../core/text.ts";
import { findOurs, keepComment, listComments } from "../github/comments.ts";
import { readDismissals } from "../github/dismissals.ts";
import { findMergeBase, type Hub, rereadAfterFaults, statusOf } from "../github/hub.ts";
import { issueClosedBy, readIntent } from "../github/intent.ts";
import { RISK_LABEL } from "../github/names.ts";
import { writers } from "../github/people.ts";
import { postReview } from "../github/posting.ts";
import { listThreads } from "../github/threads.ts";
import { createContext } from "../phases/context.ts";
import { runPhase } from "../phases/run.ts";
import { committedText, readConfig } from "../repo/config-file.ts";
import { withClone } from "../repo/remote.ts";
import { printable } from "../report/printable.ts";
import { reviewMarkdown } from "../report/review-comment.ts";
import { toSarif } from "../report/sarif.ts";
import { reviewText } from "../report/terminal.ts";
import { reviewVerdict } from "../report/words.ts";
import { notesIn, withNotes } from "./kept-notes.ts";
import { showOutcome } from "./outcome.ts";
import { type PullEvent, readPullEvent } from "./pull-event.ts";

const POLICY_REF = "refs/pullproof/policy";

/** The one-step review. It runs none of the change's code, and is never merge evidence: the change controls its workflow. */
export async function reviewPull(hub: Hub): Promise<void> {
  const event = readPullEvent();
  const pull = event.pull_request;
  const { number } = pull;
  const poster = `review-${digest([context.workflow, context.job, core.getInput("name")]).slice(0, 8)}`;
  const earlier = notesIn(findOurs(hub, await rereadAfterFaults(() => listComments(hub, number)), poster)?.body);
  const { record, config } = await runReview(hub, event, earlier);

  // Read again: a review takes minutes, in which a finding may be dismissed or the summary deleted.
  const { comments, threads, review } = await rereadAfterFaults(async () => {
    const [comments, threads] = await Promise.all([listComments(hub, number), listThreads(hub, number)]);
    const dismissals = await readDismissals(hub, { number, author: pull.user.login, comments, threads }, writers(hub));
    return { comments, threads, review: applyDismissals(record, dismissals, config.merge.selfApprove) };
  });
  const summary = reviewMarkdown(review, {
    origin: { issue: issueClosedBy(hub, pull), planned: false },
    afterDismissal: ", and then run this job again",
  });
  hub.log(reviewText(review));
  await showOutcome(review, summary);
  await keepSarif(review, poster);

  try {
    const text = withNotes(summary, record.notes.length > 0 ? record.notes : earlier);
    await rereadAfterFaults(async (again) =>
      keepComment(hub, number, again ? await listComments(hub, number) : comments, poster, text),
    );
    await postReview(hub, { pull: number, review, poster, threads, maxComments: config.review.maxComments });
  } catch (error) {
    if (statusOf(error) !== 403) throw error;
    core.notice(
      "This token cannot comment, as on a pull request from a fork or a dependency bot. Findings are shown as annotations.",
    );
    annotate(review);
  }
  if (!passed(review))
    core.setFailed(printable(`${reviewVerdict(review)}. ${whyKeyless(pull, review) ?? review.error ?? ""}`));
}

async function runReview(hub: Hub, { pull_request: pull, repository }: PullEvent, notes: Note[]) {
  const head = pull.head.sha;
  const [base, intent] = await rereadAfterFaults(() =>
    Promise.all([findMergeBase(hub, pull.base.ref, head), readIntent(hub, pull)]),
  );
  const commits = [base, head, `refs/heads/${repository.default_branch}:${POLICY_REF}`];
  return withClone({ url: repository.clone_url, token: await hub.token() }, { commits }, async (repo) => {
    const config = await readConfig(committedText(repo, POLICY_REF));
    const inputs: ReviewInputs = {
      phase: "review",
      base,
      head,
      intent,
      notes,
      floor: pull.labels.some(({ name }) => name.toLowerCase() === RISK_LABEL) ? "high" : "low",
      depth: pull.draft && config.review.on !== "always" ? "rules" : undefined,
    };
    const phaseContext = createContext({ repo, config, cap: phaseCap(config, "review"), sandbox: true, log: hub.log });
    return { config, record: await runPhase(firstJob("one-step", inputs, config), phaseContext) };
  });
}

/** For a later step to upload, where Code Scanning refuses it. */
async function keepSarif(review: OpenReview, poster: string): Promise<void> {
  const file = path.join(process.env.RUNNER_TEMP ?? tmpdir(), `pullproof-${poster}.sarif`);
  await writeFile(file, JSON.stringify(toSarif(review, poster)));
  core.setOutput("sarif", file);
}

function whyKeyless({ user, head, base }: PullEvent["pull_request"], { reviewers, spend, status }: OpenReview) {
  if (status === "complete" || spend.requests > 0 || reviewers.length > 0) return undefined;
  if (user.login === "dependabot[bot]")
    return "Dependabot's pull requests get no Actions secrets, so only the rules ran. Add the model key as a Dependabot secret too.";
  if (head.repo?.id === base.repo?.id) return undefined;
  return "A fork's pull request gets no model key, so only the rules ran. The App or the workflows can review it.";
}

function annotate({ findings }: OpenReview): void {
  const levels = { critical: core.error, warning: core.warning, note: core.notice };
  for (const { severity, title, body, path, line, endLine } of findings) {
    levels[severity](printable(body), { title: printable(title), file: printable(path), startLine: line, endLine });
  }
}
