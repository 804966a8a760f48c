import { commandWords } from "../core/command.ts";
import { type Hub, PAGE } from "./hub.ts";
import { ourLabels } from "./label.ts";
import { CONTROL_WORKFLOW } from "./names.ts";

/** How far back to look when nothing says what was handled. */
export const LOOK_BACK_MS = 7 * 24 * 3_600_000;
/** For clocks that differ, and listings that lag. */
const OVERLAP_MS = 60_000;

const overlapping = (time: number) => new Date(time - OVERLAP_MS).toISOString();

/** The open pull requests and labelled issues that were updated since `time`. */
export async function changedSince({ api, at }: Pick<Hub, "api" | "at">, time: number): Promise<number[]> {
  const since = overlapping(time);
  const updated = await api.paginate(api.rest.issues.listForRepo, { ...at, ...PAGE, state: "open", since });
  return updated.filter((issue) => issue.pull_request || ourLabels(issue).length > 0).map(({ number }) => number);
}

/** Where the newest comments hold a command. It may be owed a refusal, though the issue is closed or has no label. */
export async function commandedSince({ api, at }: Pick<Hub, "api" | "at">, time: number): Promise<number[]> {
  const query = { ...at, ...PAGE, since: overlapping(time), sort: "updated", direction: "desc" } as const;
  const { data } = await api.rest.issues.listCommentsForRepo(query);
  return data
    .filter(({ user, body }) => user?.type === "User" && commandWords(body ?? ""))
    .map(({ issue_url }) => Number(issue_url.split("/").at(-1)));
}

/** The commits whose CI has woken the control workflow since `time`. A run's title tells, even if it was replaced. */
export async function reportedSince(hub: Pick<Hub, "api" | "at">, time: number): Promise<string[]> {
  return (await controlRunsSince(hub, time)).flatMap(({ display_title }) => /[0-9a-f]{40}$/.exec(display_title) ?? []);
}

/** Newest first. */
export function controlRunsSince({ api, at }: Pick<Hub, "api" | "at">, time: number) {
  const created = `>=${overlapping(time).replace(/\.\d+/, "")}`;
  const query = { ...at, ...PAGE, workflow_id: CONTROL_WORKFLOW, created, exclude_pull_requests: true };
  return api.paginate(api.rest.actions.listWorkflowRuns, query);
}
