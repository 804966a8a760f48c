import { setTimeout as sleep } from "node:timers/promises";
import { context } from "@actions/github";
import { UserError } from "../core/errors.ts";
import type { Wake } from "../github/attention.ts";
import { changedSince, commandedSince, controlRunsSince, LOOK_BACK_MS, reportedSince } from "../github/changed.ts";
import { control } from "../github/controller.ts";
import { type Hub, rereadAfterFaults } from "../github/hub.ts";
import { CONTROL_WORKFLOW } from "../github/names.ts";
import { writers } from "../github/people.ts";
import { withAppKey } from "./app-key.ts";

const HOUR_MS = 3_600_000;
const RECENT_RUNS = 20;
const LOOK_AGAIN_MS = 10_000;

/** This run may have replaced others that were waiting, so it handles all that changed since the last good one. */
export async function controlChanged(own: Hub): Promise<void> {
  const hub = await withAppKey(own);
  const changed = await rereadAfterFaults(() => findChanged(hub));
  // A new day or a new config can free work that nothing else would touch.
  const also = context.eventName === "schedule" || context.eventName === "push" ? "all" : "watched";
  const postponed = new Map<number, number>();
  hub.later = (number, delayMs) => postponed.set(number, delayMs);
  await control(hub, { ...changed, also });
  // A dispatch that never went out would wake nobody.
  while (postponed.size > 0) {
    await sleep(Math.min(LOOK_AGAIN_MS, ...postponed.values()));
    const due = [...postponed.keys()];
    postponed.clear();
    await control(hub, { numbers: due });
  }
}

async function findChanged(hub: Hub): Promise<Wake> {
  const query = { ...hub.at, workflow_id: CONTROL_WORKFLOW, status: "success" as const, per_page: RECENT_RUNS };
  const { data, headers } = await hub.api.rest.actions.listWorkflowRuns(query);
  const { sender, issue } = context.payload;
  const isScarce = Number(headers["x-ratelimit-remaining"]) < Number(headers["x-ratelimit-limit"]) / 2;
  // The run must fail, or the next would not look back past it.
  if (isScarce && sender?.type === "User" && !(await writers(hub)({ login: sender.login, type: sender.type })))
    throw new UserError(
      "Half of this hour's requests are spent, and the rest are kept for writers. A later run takes this up.",
    );
  // A pull request can run its own copy of this workflow, which handles nothing.
  const last = data.workflow_runs.find(({ event }) => !event.startsWith("pull_request"));
  // With no good run yet, the events of all those that failed are still owed.
  const { created_at } = last ?? (await controlRunsSince(hub, Date.now() - LOOK_BACK_MS)).at(-1) ?? {};
  const since = (created_at ? Date.parse(created_at) : Date.now()) - (last ? 0 : HOUR_MS);
  const [commits, ...found] = await Promise.all([
    reportedSince(hub, since),
    changedSince(hub, since),
    commandedSince(hub, since),
  ]);
  return { numbers: [...(issue ? [issue.number] : []), ...found.flat()], commits };
}

/** A run that a workflow's token dispatched may start no `workflow_run`, but it can dispatch in turn. */
export async function wakeControl({ api, at }: Hub): Promise<void> {
  // A second wake-up does no harm.
  await rereadAfterFaults(() =>
    api.rest.actions.createWorkflowDispatch({ ...at, workflow_id: CONTROL_WORKFLOW, ref: context.ref }),
  );
}
