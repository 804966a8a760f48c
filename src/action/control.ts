import { context } from "@actions/github";
import { control } from "../github/controller.ts";
import { type Hub, PAGE } from "../github/hub.ts";
import { ourLabels } from "../github/label.ts";
import { CONTROL_WORKFLOW } from "../github/names.ts";

const HOUR_MS = 3_600_000;
const OVERLAP_MS = 60_000;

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
  const since = new Date(last ? Date.parse(last.created_at) - OVERLAP_MS : Date.now() - HOUR_MS).toISOString();
  const updated = await api.paginate(api.rest.issues.listForRepo, { ...at, ...PAGE, state: "open", since });
  const numbers = updated
    .filter((issue) => issue.pull_request || ourLabels(issue).length > 0)
    .map(({ number }) => number);
  const named = context.payload.issue?.number;
  // A new day or a new config can free work that nothing else would touch.
  const also = context.eventName === "schedule" || context.eventName === "push" ? "all" : "watched";
  await control(hub, { numbers: named ? [named, ...numbers] : numbers, also });
}

/** A run that a workflow's token dispatched may start no `workflow_run`, but it can dispatch in turn. */
export async function wakeControl({ api, at }: Hub): Promise<void> {
  await api.rest.actions.createWorkflowDispatch({ ...at, workflow_id: CONTROL_WORKFLOW, ref: context.ref });
}
