import { describeStep } from "../../core/commands-config.ts";
import type { PlanInputs } from "../../core/job.ts";
import { plannedPaths, planSchema } from "../../core/plan.ts";
import type { Outcome } from "../../core/record.ts";
import { assessRisk } from "../../core/risk.ts";
import { converse } from "../../models/loop.ts";
import { listTool, readTools } from "../../models/read-tools.ts";
import { describeProject, requireChecks } from "../../repo/project.ts";
import { mask } from "../../repo/secrets.ts";
import { commitFiles } from "../../repo/tree.ts";
import type { Context } from "../context.ts";
import { guidance } from "../prompt.ts";
import { PLANNER, planPrompt } from "./prompt.ts";

export async function plan(inputs: PlanInputs, { repo, config, budget, models }: Context): Promise<Outcome<"plan">> {
  const { base, head } = inputs;
  const tree = commitFiles(repo, base);
  // Before any spending: with no checks, nothing that is built could ever merge.
  const { checks } = requireChecks(await describeProject(tree, config));
  const { result: plan } = await converse({
    model: models().pick("planner", "medium"),
    budget,
    system: PLANNER,
    prompt: planPrompt(inputs, await tree.list(), checks.map(describeStep), await guidance(tree)),
    tools: [...readTools(tree), listTool(tree)],
    finish: { name: "plan", description: "Hand in the plan.", input: planSchema },
    maxTurns: 15,
  });
  const risk = assessRisk(
    plannedPaths(plan).map((path) => ({ path, lines: 0 })),
    config,
  );
  const task = { title: await mask(inputs.task.title), body: await mask(inputs.task.body) };
  return { phase: "plan", base, head, status: "complete", error: null, task, plan, risk };
}
