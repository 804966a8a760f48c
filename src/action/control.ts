import { context } from "@actions/github";
import { changedSince } from "../github/changed.ts";
import { control } from "../github/controller.ts";
import type { Hub } from "../github/hub.ts";
import { CONTROL_WORKFLOW } from "../github/names.ts";

const HOUR_MS = 3_600_000;

/** This run may have replaced others that were waiting, so it handles all that changed since the last good one. */
export async function controlChanged(hub: Hub): Promise<void> {
  const { api, at } = hub;
  const { data } = await api.rest.actions.listWorkflowRuns({
    ...at,
    workflow_id: CONTROL_WORKFLOW,
    status: "success",
    per_page: 1,
  });
  const [last] = data.workflow_runs;
  const numbers = await changedSince(hub, last ? Date.parse(last.created_at) : Date.now() - HOUR_MS);
  const named = context.payload.issue?.number;
  // A new day or a new config can free work that nothing else would touch.
  const also = context.eventName === "schedule" || context.eventName === "push" ? "all" : "watched";
  await control(hub, { numbers: named ? [named, ...numbers] : numbers, also });
}

/** A run that a workflow's token dispatched may start no `workflow_run`, but it can dispatch in turn. */
export async function wakeControl({ api, at }: Hub): Promise<void> {
  await api.rest.actions.createWorkflowDispatch({ ...at, workflow_id: CONTROL_WORKFLOW, ref: context.ref });
}
