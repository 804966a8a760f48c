import { z } from "zod";
import { type Plan, plannedPaths, planText, type Scrutiny } from "../../core/plan.ts";
import { completePlan, planFlaws } from "../../core/plan-draft.ts";
import type { Tier } from "../../core/record.ts";
import { consult, judgeBlind } from "../../models/council.ts";
import type { Model } from "../../models/model.ts";
import { paragraphs, tagged } from "../prompt.ts";
import { type Desk, history, planning, riskOf } from "./desk.ts";
import { CRITIC, JUDGE, LENSES, RIVAL, revisionPrompt } from "./prompt.ts";

const MAX_TURNS = 6;

export interface Design {
  plan: Plan;
  author: Model;
}

/** A second planner starts from the task alone, and a blind judge picks. If either fails, the first design stands. */
export async function holdContest(desk: Desk, first: Design): Promise<Design & Pick<Scrutiny, "contest">> {
  const author = desk.models().pick("planner", "high", [first.author.family]);
  const rival = await consult(planning(desk, author, RIVAL));
  const plan = rival.result && completePlan(rival.result);
  const designs = [{ model: first.author.name, summary: first.plan.summary }];
  const undecided = { designs, winner: 0, judge: null, reason: "" };
  if (!plan || planFlaws(plan).length > 0 || plan.questions.length > 0) {
    const error = rival.error ?? `${rival.model} gave questions, not a design: ${plan?.questions.join(" ")}`;
    return { ...first, contest: { ...undecided, error } };
  }
  designs.push({ model: rival.model, summary: plan.summary });
  const { model, result, error } = await judgeBlind([first.plan, plan].map(planText), {
    model: desk.models().pick("verifier", "high", [first.author.family, author.family]),
    budget: desk.budget,
    system: JUDGE,
    prompt: (entries) => paragraphs(desk.brief, ...entries.map(([letter, text]) => tagged(`plan-${letter}`, text))),
    tools: desk.tools,
    maxTurns: MAX_TURNS,
  });
  return { ...(result?.winner ? { plan, author } : first), contest: { ...undecided, ...result, judge: model, error } };
}

function criticsFor(plan: Plan, tier: Tier): number {
  return { low: plan.tasks.length > 1 ? 1 : 0, medium: 2, high: 3 }[tier];
}

const critiqueTool = {
  name: "critique",
  description: "Hand in your objections.",
  input: z.object({ objections: z.array(z.string().trim().min(1)) }),
};

/** Critics read the plan side by side, and its author answers their objections with one revision. */
export async function criticise(
  desk: Desk,
  { plan, author }: Design,
): Promise<{ plan: Plan } & Omit<Scrutiny, "contest">> {
  const { tier } = riskOf(plan, desk);
  const panel = desk.models().reviewers(tier, 3, [author.family]);
  const outsiders = panel.filter(({ family }) => family !== author.family);
  const critics = outsiders.length > 0 ? outsiders : panel;
  const shown = paragraphs(desk.brief, history(desk.memories, plannedPaths(plan)), tagged("plan", planText(plan)));
  const lenses = Object.entries(LENSES).slice(0, criticsFor(plan, tier));
  const critiques = await Promise.all(
    lenses.map(async ([lens, subject], seat) => {
      const { model, result, error } = await consult({
        model: critics[seat % critics.length] ?? author,
        budget: desk.budget,
        system: CRITIC,
        prompt: paragraphs(shown, `Look for ${subject}.`),
        tools: desk.tools,
        finish: critiqueTool,
        maxTurns: MAX_TURNS,
      });
      return { model, lens, objections: result?.objections.slice(0, 5) ?? [], error };
    }),
  );
  const objections = critiques.flatMap((critique) => critique.objections);
  if (objections.length === 0) return { plan, critiques, revisionError: null };
  const { result, error } = await consult(planning(desk, author, revisionPrompt(JSON.stringify(plan), objections)));
  return { plan: result ? completePlan(result) : plan, critiques, revisionError: error };
}
