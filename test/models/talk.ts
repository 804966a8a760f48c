import { z } from "zod";
import { defaultConfig } from "../../src/core/parse-config.ts";
import { Budget } from "../../src/models/budget.ts";
import { converse } from "../../src/models/loop.ts";
import { findModels } from "../../src/models/providers.ts";

/** A conversation with the model that `env` sets up. It may call `look`, and ends by calling `verdict`. */
export function talk(env, budget = new Budget({ usd: 10, tokens: 1e6 })) {
  return converse({
    model: findModels(defaultConfig, [], env)[0],
    budget,
    system: "Judge the claim.",
    prompt: "The till is open.",
    tools: [
      { name: "look", description: "Look.", input: z.object({ at: z.string() }), run: async ({ at }) => `saw ${at}` },
    ],
    finish: { name: "verdict", description: "End.", input: z.object({ verdict: z.enum(["confirmed", "rejected"]) }) },
    maxTurns: 5,
  }).then(({ result }) => result);
}
