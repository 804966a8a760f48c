import type { BuildInputs } from "../../core/job.ts";
import { plannedPaths } from "../../core/plan.ts";
import type { Outcome } from "../../core/record.ts";
import { assessRisk } from "../../core/risk.ts";
import { type Workspace, withWorkspace } from "../../repo/workspace.ts";
import type { Context } from "../context.ts";
import { keepGreenFixes, mergeIn } from "./follow-up.ts";
import { outcomeOf } from "./outcome.ts";
import { type Brief, planBrief, repairBrief } from "./prompt.ts";
import { buildTasks } from "./tasks.ts";
import { type Built, commitWork, type Site, work } from "./work.ts";

/** Ends in a line of commits on `inputs.head`. Its own runs of the checks steer it; only the `check` phase is evidence. */
export async function build(inputs: BuildInputs, context: Context): Promise<Outcome<"build">> {
  const { base, head, mergeWith } = inputs;
  const { tier } = assessRisk(
    [...(inputs.plan ? plannedPaths(inputs.plan) : []), ...repairBrief(inputs).paths].map((path) => ({
      path,
      lines: 0,
    })),
    context.config,
  );
  const site: Site = { ...context, inputs, builder: () => context.models().pick("builder", tier) };
  const way = wayToBuild(site);
  // A missing model should show before a long set-up.
  if (way) site.builder();
  const built = way ? await withWorkspace({ ...context, base, head }, way) : { head, works: [], stuck: [] };
  return outcomeOf(site, mergeWith ? await mergeIn(site, built, mergeWith) : built);
}

function wayToBuild(site: Site): ((workspace: Workspace) => Promise<Built>) | undefined {
  const { head, plan, failures, findings, requests = [], mergeWith, onlyIfGreen } = site.inputs;
  const inOneGo = (brief: Brief) => async (workspace: Workspace) => {
    const done = await work(site, workspace, head, brief);
    return { head: await commitWork(site, done, [head]), works: [done], stuck: done.stuck ? [done.stuck] : [] };
  };
  if (failures.length + findings.length + requests.length > 0)
    return onlyIfGreen ? (workspace) => keepGreenFixes(site, workspace) : inOneGo(repairBrief(site.inputs));
  if (!plan || mergeWith) return undefined;
  return plan.tasks.length > 1 ? (workspace) => buildTasks(site, plan, workspace) : inOneGo(planBrief(plan));
}
