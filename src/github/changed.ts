import { type Hub, PAGE } from "./hub.ts";
import { ourLabels } from "./label.ts";

/** For clocks that differ, and listings that lag. */
const OVERLAP_MS = 60_000;

/** The open pull requests and labelled issues that were updated since `time`. */
export async function changedSince({ api, at }: Pick<Hub, "api" | "at">, time: number): Promise<number[]> {
  const since = new Date(time - OVERLAP_MS).toISOString();
  const updated = await api.paginate(api.rest.issues.listForRepo, { ...at, ...PAGE, state: "open", since });
  return updated.filter((issue) => issue.pull_request || ourLabels(issue).length > 0).map(({ number }) => number);
}
