import { type Decision, decide, type Step } from "../core/decide.ts";
import type { Facts, Task } from "../core/facts.ts";
import { shortId } from "../core/text.ts";
import { git } from "../repo/git.ts";
import { recordText } from "../report/terminal.ts";
import { freeBranchName, requireFreeBranch } from "./branches.ts";
import { type Journal, saveJournal } from "./journal.ts";
import { contextOptions, type Local, type WorkFlags } from "./local.ts";
import { log } from "./log.ts";
import { openNotes } from "./notes.ts";
import { perform } from "./perform.ts";
import { readFacts } from "./resume.ts";
import { reviewFor } from "./show.ts";
import { saveRecord } from "./store.ts";

interface Run extends Local {
  flags: WorkFlags & { planOnly?: boolean };
  task: Task;
  journal: Journal;
}

/** Drives the same `decide` and phases as the controller, with a local branch in place of a pull request. */
export async function drive(run: Run): Promise<{ decision: Decision; facts: Facts }> {
  for (;;) {
    const facts = await readFacts(run, run.task, run.journal);
    const decision = decide(facts);
    const steps = decision.steps.filter(
      (step) => !run.flags.planOnly || (step.kind === "run" && step.job.phase === "plan"),
    );
    if (steps.length === 0) return { decision, facts };
    const applied = steps.map((step) => apply(run, facts, step));
    // A fault in one phase must not cut short another that is paid for.
    await Promise.allSettled(applied);
    await Promise.all(applied);
  }
}

async function apply(run: Run, { change }: Facts, step: Step): Promise<void> {
  const { repo, flags, task, journal } = run;
  if (step.kind === "commit") {
    if (change) await requireFreeBranch(repo, journal);
    else journal.branch = await freeBranchName(repo, task.branch);
    saveJournal(journal);
    await git(repo, ["update-ref", `refs/heads/${journal.branch}`, step.build.head, change?.head ?? ""]);
    log(`commit: ${shortId(step.build.head)} on ${journal.branch}`);
  } else if (step.kind === "run") {
    const { job, cap } = step;
    log(`${job.phase}: started`);
    const { notes, keep } = await openNotes(repo);
    const options = { ...contextOptions(run, flags, cap), keep };
    const record = await perform(journal, job.phase === "review" ? { ...job, notes } : job, options);
    await saveRecord(run, record);
    if (record.phase === "review") console.error(await reviewFor(process.stderr, record, repo));
    else log(recordText(record));
  }
}
