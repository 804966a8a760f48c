import { z } from "zod";
import type { Config } from "../../core/config.ts";
import { limitOf } from "../../core/cost.ts";
import { asUserError } from "../../core/errors.ts";
import { roles } from "../../core/models-config.ts";
import { tiers } from "../../core/record.ts";
import { reviewersFor } from "../../core/risk.ts";
import { Budget } from "../../models/budget.ts";
import { consult } from "../../models/council.ts";
import type { Model } from "../../models/model.ts";
import { dollarsFor } from "../../models/prices.ts";
import type { Env } from "../../models/providers.ts";
import { findRoster } from "../../models/roster.ts";
import { among, pass, type Result, unchecked, warn } from "./result.ts";

/** The models that this environment gives, and what can be said of them without asking one. */
export function lineUp(config: Config, env: Env): { models: Model[]; results: Result[] } {
  try {
    const roster = findRoster(config, [], env);
    const reviewers = tiers.flatMap((tier) => roster.reviewers(tier, reviewersFor.high));
    const others = tiers.flatMap((tier) =>
      roles.flatMap((role) => (role === "reviewer" ? [] : roster.pick(role, tier))),
    );
    const all = [...reviewers, ...others].flatMap((model) => [model, ...model.fallbacks]);
    const families = [...new Set(reviewers.map(({ family }) => family))];
    const diversity =
      families.length > 1
        ? pass(`Reviewers come from ${families.length} families: ${families.join(", ")}.`)
        : warn(
            `All reviewers come from one family, ${families[0]}, and share its blind spots.`,
            "Add another provider's key, or list a model of another family.",
          );
    return { models: [...new Map(all.map((model) => [model.name, model])).values()], results: [diversity] };
  } catch (error) {
    return { models: [], results: [{ state: "fail", text: asUserError(error).message }] };
  }
}

export async function checkModels(
  config: Config,
  { offline, isOnGitHub }: { offline: boolean; isOnGitHub: boolean },
): Promise<Result[]> {
  const { models, results } = lineUp(config, process.env);
  // The keys, and the endpoints that the config's names stand for, may all be on GitHub.
  if (models.length === 0 && isOnGitHub)
    return results.map(({ text }) => warn(text, "Only the CLI needs a model here."));
  const names = (some: Model[]) => some.map(({ name }) => name).join(", ");
  const unpriced = models.filter((model) => dollarsFor(model, { input: 1, output: 1 }) === undefined);
  const assumed = models.filter(({ isContextAssumed }) => isContextAssumed);
  return [
    ...(offline
      ? among(models.length > 0 && unchecked(`whether these answer: ${names(models)}.`, "Leave out --offline."))
      : await Promise.all(models.map((model) => probe(model, config)))),
    ...results,
    ...among(
      unpriced.length > 0 &&
        warn(
          `No price is known for ${names(unpriced)}, so only the token caps hold.`,
          "Set its price under models.details.",
        ),
      assumed.length > 0 &&
        warn(`The context size of ${names(assumed)} is a guess.`, "Set its contextTokens under models.details."),
    ),
  ];
}

/** One short request proves the key, the address, the id and tool calls. It holds nothing of the repository. */
async function probe(model: Model, config: Config): Promise<Result> {
  const { error } = await consult({
    model: { ...model, fallbacks: [] },
    budget: new Budget(limitOf(config, "review")),
    system: "This tests the connection.",
    prompt: "Call report now.",
    tools: [],
    finish: { name: "report", description: "Ends the test.", input: z.object({ note: z.string().optional() }) },
    maxTurns: 3,
  });
  return error === null ? pass(`${model.name} answers.`) : { state: "fail", text: error };
}
