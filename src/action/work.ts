import { setMaxListeners } from "node:events";
import { getBooleanInput, setFailed } from "@actions/core";
import { context } from "@actions/github";
import { SetupNeedsApproval, UserError } from "../core/errors.ts";
import { RETRY } from "../core/progress.ts";
import { passed } from "../core/record.ts";
import { findAssignment } from "../github/assignment.ts";
import { withCiLogs } from "../github/ci-logs.ts";
import { type Hub, rereadAfterFaults } from "../github/hub.ts";
import { jobName, type Ticket, ticketSchema } from "../github/names.ts";
import { createContext } from "../phases/context.ts";
import { failedRecord, runPhase } from "../phases/run.ts";
import { MEMORY_DEPTH } from "../repo/memory.ts";
import { deepenToMerge, packBuild, withClone } from "../repo/remote.ts";
import { mask } from "../repo/secrets.ts";
import { recordText } from "../report/terminal.ts";
import { openArtifact } from "./artifact.ts";
import { installSandbox } from "./install-sandbox.ts";
import { showOutcome } from "./outcome.ts";

/** The work workflow gives the step 80. */
const WORK_MINUTES = 70;

/** Runs the dispatched phase, and leaves its record for the next step to upload. */
export async function work(hub: Hub): Promise<void> {
  const ticket = readTicket();
  const artifact = await openArtifact(ticket);
  const timeUp = startClock();

  const assignment = await rereadAfterFaults(() => findAssignment(hub, ticket, context.runId));
  if (!assignment) return hub.log("Nothing to do: this job is out of date, or done already.");

  const { job, cap, policy, redJobs } = assignment;
  const sandbox = getBooleanInput("sandbox");
  // A review can do without running code, so it never does so unguarded beside the model keys.
  if (job.phase === "review") job.mayRun &&= sandbox;
  if (sandbox && !["ask", "ship"].includes(job.phase) && (job.phase !== "review" || job.mayRun))
    await installSandbox(hub);
  const remote = { url: policy.cloneUrl, token: await hub.token() };

  const third = job.phase === "build" ? job.mergeWith : job.phase === "ship" ? job.tip : undefined;
  // Merging the base into the head takes their history, and so does knowing what the default branch holds.
  const history = third !== undefined;
  const depth = job.phase === "review" || job.phase === "ask" ? 1 : MEMORY_DEPTH;
  await withClone(remote, { commits: [job.base, job.head, third ?? job.base], history, depth }, async (repo) => {
    if (job.phase === "check") await deepenToMerge(repo, remote, job.base, job.head);
    const phaseContext = createContext({
      repo,
      config: policy.config,
      cap,
      sandbox,
      setupApproved: "setupApproved" in job && job.setupApproved,
      log: hub.log,
      checkpoint: artifact.keepRecord,
      timeUp,
      onSpend: (_, atMost) => artifact.keepSpend(atMost),
    });
    // Only now are the config's own patterns masked.
    if (job.phase === "build") job.failures = await withCiLogs(hub, job.failures, redJobs);
    const record = await runPhase(job, phaseContext).catch(async (error) => {
      if (!(error instanceof UserError)) throw error;
      const failed = failedRecord(job, phaseContext, await mask(error.message));
      return failed.phase === "check" ? { ...failed, needsApproval: error instanceof SetupNeedsApproval } : failed;
    });
    if (record.phase === "build" && passed(record)) await artifact.keepBundle(await packBuild(repo, record));
    artifact.keepRecord(record);
    hub.log(recordText(record));
    await showOutcome(record);
    if (!passed(record)) setFailed(`The ${job.phase} did not pass.`);
  });
}

function readTicket(): Ticket {
  const ticket = ticketSchema.safeParse(context.payload.client_payload).data;
  if (context.eventName !== "repository_dispatch" || !ticket)
    throw new UserError('Mode "work" runs only when Pullproof dispatches it.');
  if (context.runAttempt > 1) throw new UserError(`A re-run counts for nothing. Comment ${RETRY} instead.`);
  // One job holds the model keys and another the deploy's secrets, and neither may do the other's work.
  if ((ticket.phase === "ship") !== (context.job === "ship"))
    throw new UserError(`The ${ticket.phase} phase runs only in the job named ${jobName(ticket)}.`);
  return ticket;
}

function startClock(): AbortSignal {
  const clock = new AbortController();
  setMaxListeners(0, clock.signal);
  const outOfTime = new UserError(`The job's ${WORK_MINUTES} minutes ran out.`);
  setTimeout(() => clock.abort(outOfTime), WORK_MINUTES * 60_000).unref();
  return clock.signal;
}
