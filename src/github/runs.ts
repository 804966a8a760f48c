import { UserError } from "../core/errors.ts";
import { bestEffort, dataUnless, type Hub, isServer, PAGE, readFile, rereadAfterFaults } from "./hub.ts";
import type { LedgerAttempt } from "./ledger.ts";
import { type Ticket, WORK_WORKFLOW, WORKFLOWS } from "./names.ts";
import type { Policy } from "./policy.ts";
import { isRunFor, type Run } from "./records.ts";

/** Covers both the time that GitHub takes to list a dispatched run and the gap between its clock and ours. */
export const GRACE_MS = 10 * 60_000;
const RESEND_MS = 60_000;

/** The runs of the attempts that have not ended, by key and oldest first. */
export type Runs = Map<string, Run[]>;

/** Asks only about the minutes around the dispatches, however many runs the repository has had since. */
export async function findRuns(hub: Hub, subject: number, attempts: LedgerAttempt[]): Promise<Runs> {
  const open = attempts.filter(({ end }) => !end);
  if (open.length === 0) return new Map();
  const times = open.flatMap(({ at, resentAt = at }) => [Date.parse(at), Date.parse(resentAt)]);
  const created = [Math.min(...times) - GRACE_MS, Math.max(...times) + GRACE_MS]
    .map((time) => new Date(time).toISOString().replace(/\.\d+/, ""))
    .join("..");
  const query = { ...hub.at, ...PAGE, workflow_id: WORK_WORKFLOW, event: "repository_dispatch", created };
  const runs = (await hub.api.paginate(hub.api.rest.actions.listWorkflowRuns, query)).sort((a, b) => a.id - b.id);
  return new Map(open.map(({ phase, key }) => [key, runs.filter((run) => isRunFor(run, { phase, subject, key }))]));
}

/** For a reservation that has no run: the time until it is sent once more, as its sender may have crashed first. */
export function untilResend({ key, at, resentAt, end }: LedgerAttempt, runs: Runs): number | undefined {
  if (resentAt || end || runs.get(key)?.length !== 0) return undefined;
  return Math.max(Date.parse(at) + RESEND_MS - Date.now(), 0);
}

/** A dispatch that no workflow listens for is accepted all the same, and would use up its reservation. */
export async function requireWorkWorkflow(hub: Hub, { tip, branch }: Policy): Promise<void> {
  const path = `${WORKFLOWS}/${WORK_WORKFLOW}`;
  if (await readFile(hub, path, tip)) return;
  throw new UserError(`${branch} has no ${path}, so no work can run. Copy it from Pullproof's templates.`);
}

/** The list of runs can lag, so a dispatch may still go out twice. The later run then sees the earlier, and ends. */
export async function dispatch(hub: Hub, subject: number, attempt: LedgerAttempt): Promise<void> {
  const { phase, key } = attempt;
  const event_type = isServer(hub) ? "pullproof-app" : "pullproof-workflow";
  const client_payload: Ticket = { phase, subject, key };
  await rereadAfterFaults(async (again) => {
    if (again && (await findRuns(hub, subject, [attempt])).get(key)?.length) return;
    await hub.claim?.();
    await hub.api.rest.repos.createDispatchEvent({ ...hub.at, event_type, client_payload });
  });
  hub.log(`#${subject}: dispatched ${phase}`);
}

/** A run that is still queued is left to find for itself that it has nothing to do, which shows that it cost nothing. */
export async function cancelWithdrawn(hub: Hub, subject: number, attempts: LedgerAttempt[], runs: Runs): Promise<void> {
  for (const { phase, key, withdrawn, end } of attempts) {
    const active = withdrawn && !end ? runs.get(key)?.filter(({ status }) => status === "in_progress") : [];
    for (const { id } of active ?? []) {
      await bestEffort(hub, "to cancel a run, which takes actions: write", async () => {
        await dataUnless([404, 409], hub.api.rest.actions.cancelWorkflowRun({ ...hub.at, run_id: id }));
        hub.log(`#${subject}: stopped the ${withdrawn} ${phase}`);
      });
    }
  }
}
