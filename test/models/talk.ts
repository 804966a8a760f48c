import { z } from "zod";
import { parseConfig } from "../../src/core/parse-config.ts";
import { Budget } from "../../src/models/budget.ts";
import { converse } from "../../src/models/loop.ts";
import { findRoster } from "../../src/models/roster.ts";

export const ample = () => new Budget({ usd: 100, tokens: 1e7 });

/** `models` is the value of that key in the config. */
export function rosterFor(env, models = "", log = undefined) {
  return findRoster(parseConfig(`models: ${models}`, "f.yml"), [], env, log);
}

/** A conversation in which the model may call `look`, and ends by calling `verdict`. */
export function talkWith(model, changes = {}) {
  return converse({
    model,
    budget: ample(),
    system: "Judge the claim.",
    prompt: "The till is open.",
    tools: [
      { name: "look", description: "Look.", input: z.object({ at: z.string() }), run: async ({ at }) => `saw ${at}` },
    ],
    finish: { name: "verdict", description: "End.", input: z.object({ verdict: z.enum(["confirmed", "rejected"]) }) },
    maxTurns: 5,
    ...changes,
  });
}

/** The result of that conversation with the model that `env` sets up. */
export async function talk(env, budget = ample()) {
  return (await talkWith(rosterFor(env).pick("verifier", "low"), { budget })).result;
}
