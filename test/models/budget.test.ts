import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget } from "../../src/models/budget.ts";
import { call } from "../support/model.ts";
import { scriptedModel } from "../support/repo.ts";
import { talk } from "./talk.ts";

const unpriced = { name: "openai/unheard-of", provider: "openai", id: "unheard-of" };

test("the call that might not fit is never sent", async () => {
  const usage = { prompt_tokens: 40_000, completion_tokens: 1 };
  const model = await scriptedModel({ verifier: () => ({ ...call("look", { at: "till" }), usage }) });
  await expect(talk(model.env, new Budget({ usd: 10, tokens: 90_000 }))).rejects.toThrow(/90,000 tokens\. Raise it/);
  expect(model.requests).toHaveLength(2);
});

test("an endpoint that reports no usage still uses up the budget", async () => {
  const model = await scriptedModel({ verifier: () => ({ ...call("verdict", { verdict: "rejected" }), usage: {} }) });
  const budget = new Budget({ usd: 10, tokens: 1e6 });
  await talk(model.env, budget);
  expect(budget.spend.unpricedTokens).toBeGreaterThan(0);
});

test.each([
  ["a known price counts in dollars", "openai", "gpt-4o", "$0.01"],
  ["an unknown one counts in tokens", "openai", "unheard-of", "10 tokens"],
  ["a known name at a compatible endpoint has no known price", "compatible", "gpt-4o", "10 tokens"],
])("%s", async (_name, provider, id, cap) => {
  const budget = new Budget({ usd: 0.01, tokens: 10 });
  const spending = budget.spendOn({ provider, id }, { input: 1e6, output: 0 }, expect.unreachable);
  await expect(spending).rejects.toThrow(`budget of ${cap}`);
});

test("parallel calls, ending in any order, never pass the cap, and are refused only for what was spent", async () => {
  const calls = fc.array(fc.record({ used: fc.nat(100), fails: fc.boolean() }));
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), fc.nat(500), calls, async (scheduler, tokens, planned) => {
      const budget = new Budget({ usd: 0, tokens });
      const spending = planned.map(({ used, fails }) =>
        budget.spendOn(unpriced, { input: 100, output: 0 }, async () => {
          await scheduler.schedule(Promise.resolve());
          if (fails) throw new Error("Failed");
          return { usage: { input: used, output: 0 } };
        }),
      );
      await scheduler.waitFor(Promise.allSettled(spending));
      expect(budget.spend.unpricedTokens).toBeLessThanOrEqual(tokens);
      if (budget.spend.requests < planned.length) expect(budget.spend.unpricedTokens + 100).toBeGreaterThan(tokens);
    }),
    { seed: 1 },
  );
});
