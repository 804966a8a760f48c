import type { Signal } from "../core/facts.ts";
import { type Hub, PAGE } from "./hub.ts";
import { GATE_NAME, isRunOf, SIGNAL_WORKFLOW } from "./names.ts";

/** The gate as we last published it on this commit. */
export interface ShownGate {
  checkRun?: {
    id: number;
    status: string;
    conclusion: string | null;
    output: { title: string | null; summary: string | null };
  };
  status?: { state: string; description: string | null };
}

/** Everything that reports on a commit, less Pullproof itself. A run that awaits approval shows only as a run. */
export async function readSignals(
  { api, at, appId }: Hub,
  ref: string,
): Promise<{ signals: Signal[]; shown: ShownGate }> {
  const [checks, statuses, runs] = await Promise.all([
    api.paginate(api.rest.checks.listForRef, { ...at, ...PAGE, ref, filter: "all" }),
    readStatuses({ api, at }, ref),
    api.paginate(api.rest.actions.listWorkflowRunsForRepo, { ...at, ...PAGE, head_sha: ref }),
  ]);
  const current = newest(runs, (run) => `${run.path} ${run.event}`).filter((run) => !isRunOf(run, SIGNAL_WORKFLOW));
  const ignoredSuites = new Set(runs.filter((run) => !current.includes(run)).map((run) => run.check_suite_id));
  const latest = newest(checks, (check) => `${check.check_suite?.id} ${check.name}`);
  const signals = [
    ...current.map((run) => ({
      name: run.name ?? run.path,
      state: run.conclusion === "action_required" ? ("awaiting approval" as const) : stateOf(run),
    })),
    ...latest
      .filter((check) => !ignoredSuites.has(check.check_suite?.id))
      .map((check) => ({
        name: check.name,
        state: stateOf(check),
        // A job and its check run share an id. One that was cancelled has nothing to mend.
        failedJob:
          check.app?.slug === "github-actions" && ["failure", "timed_out"].includes(check.conclusion ?? "")
            ? check.id
            : undefined,
      })),
    ...statuses.map(({ context, state }) => ({
      name: context,
      state: stateOf({ conclusion: state === "pending" ? null : state }),
    })),
  ];
  return {
    signals: signals.filter(({ name }) => name !== GATE_NAME),
    shown: {
      checkRun: latest.findLast(({ name, app }) => name === GATE_NAME && app?.id === appId),
      status: statuses.find(({ context }) => context === GATE_NAME),
    },
  };
}

/** Octokit's pagination does not know this reply's shape. */
async function readStatuses({ api, at }: Pick<Hub, "api" | "at">, ref: string) {
  const statuses = [];
  for (let page = 1; ; page++) {
    const { data } = await api.rest.repos.getCombinedStatusForRef({ ...at, ...PAGE, ref, page });
    statuses.push(...data.statuses);
    if (data.statuses.length < PAGE.per_page) return statuses;
  }
}

function newest<T extends { id: number }>(items: T[], identity: (item: T) => string): T[] {
  return [...new Map(items.toSorted((a, b) => a.id - b.id).map((item) => [identity(item), item])).values()];
}

function stateOf({ conclusion }: { conclusion: string | null }): Signal["state"] {
  if (conclusion === null) return "running";
  if (conclusion === "success") return "passed";
  return conclusion === "skipped" || conclusion === "neutral" ? "skipped" : "failed";
}
