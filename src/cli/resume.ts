import { costOf } from "../core/cost.ts";
import { UserError } from "../core/errors.ts";
import type { Attempt, Facts, Task } from "../core/facts.ts";
import { digest } from "../core/text.ts";
import { findCommit, mergeBase } from "../repo/commits.ts";
import type { Repo } from "../repo/git.ts";
import { removeLeftovers } from "../repo/large-folders.ts";
import { isAncestor } from "../repo/merge.ts";
import { mask } from "../repo/secrets.ts";
import { describeCost } from "../report/words.ts";
import { currentBranch, requireFreeBranch } from "./branches.ts";
import { type Journal, listJournals, recordOf, saveJournal, spentIn, startJournal, takenToday } from "./journal.ts";
import type { Local } from "./local.ts";
import { log } from "./log.ts";

/** The unfinished run of this task from this commit, or else a new one. */
export async function openRun(repo: Repo, task: Task, flags: { fresh?: boolean; feedback?: string }): Promise<Journal> {
  const order = digest([task.textHash, task.start, task.given]);
  const [journals, title, branch] = await Promise.all([listJournals(repo), mask(task.title), currentBranch(repo)]);
  const last = journals.findLast((journal) => journal.order === order);
  // On the run's own branch HEAD is another commit, so the same command would pay for the task again.
  const standingOn = journals.find(
    (each) => each.branch === branch && each.title === title && each.outcome !== "passed",
  );
  if (standingOn && !last && !flags.fresh) await requireFreeBranch(repo, standingOn);
  if (last?.outcome === "interrupted") await removeLeftovers(last.pid);
  const isNew = !last || flags.fresh || last.outcome === "passed";
  if (flags.feedback !== undefined) await addFeedback(isNew ? undefined : last, flags.feedback.trim());
  if (isNew) return startJournal(repo, { kind: "run", order, title });

  if (last.outcome === "running")
    throw new UserError(`Process ${last.pid} is running this task. Wait for it, or start another run with --fresh.`);
  await requireFreeBranch(repo, last);
  const head = last.branch && (await findCommit(repo, `refs/heads/${last.branch}`));
  // An empty change would pass its checks and its review.
  if (head && (await isAncestor(repo, head, task.start)))
    throw new UserError(`${last.branch} no longer holds any of this task's work. Pass --fresh to start over.`);
  log(`Continuing this task's run, which has spent ${describeCost(spentIn(last.entries))}. --fresh starts over.`);
  if (last.outcome === "blocked" || last.outcome === "incomplete") last.retries++;
  const journal: Journal = { ...last, outcome: "running", pid: process.pid };
  saveJournal(journal);
  return journal;
}

async function addFeedback(journal: Journal | undefined, comment: string): Promise<void> {
  if (!comment) throw new UserError("--feedback needs some words.");
  const { comments = [] } = journal?.feedback ?? {};
  // The same command, run again.
  if (comments.at(-1) === comment) return;
  const entry = journal?.entries.findLast(({ phase, outcome }) => phase === "plan" && /passed|questions/.test(outcome));
  const record = journal && entry && (await recordOf(journal, entry));
  if (!journal || record?.phase !== "plan" || !record.plan || journal.branch)
    throw new UserError(
      "--feedback is for a plan that is not built yet, and this task has none from this commit. Give the task in the same words as before, or put the feedback in it.",
    );
  journal.feedback = { earlier: record.plan, comments: [...comments, comment] };
}

/** Read afresh before each decision, so a run that goes on after a kill is like any other. */
export async function readFacts({ repo, config }: Local, task: Task, journal: Journal): Promise<Facts> {
  const { branch, feedback, retries, startedAt } = journal;
  const attempts = journal.entries.map(async (entry): Promise<Attempt> => {
    const { phase, key, retryMark, outcome, spend } = entry;
    const record = outcome === "interrupted" ? undefined : await recordOf(journal, entry);
    const cost = costOf(spend);
    // With no key, it costs what it spent and is not held against the job as a try.
    return record
      ? {
          phase,
          key,
          head: record.phase === "build" ? record.base : record.head,
          state: "recorded",
          record,
          cost,
          retryMark,
        }
      : { phase, key: "", head: "", state: "lost", cost, retryMark };
  });
  const head = branch && (await findCommit(repo, `refs/heads/${branch}`));
  const base = head && (await mergeBase(repo, task.start, head));
  return {
    subject: "local",
    config,
    task: { ...task, feedback },
    change: head && base ? { head, mergeBase: base, baseTip: task.start } : undefined,
    attempts: await Promise.all(attempts),
    commands: retries > 0 ? [{ name: "retry", argument: "", id: retries, by: "", at: startedAt }] : [],
    spentToday: takenToday(await listJournals(repo)),
  };
}
