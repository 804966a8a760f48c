import fc from "fast-check";
import { expect, test } from "vitest";
import { Budget, BudgetError, estimateCost } from "../../src/models/budget.ts";
import { call } from "../support/model.ts";
import { scriptedModel } from "../support/repo.ts";
import { rosterFor, talk } from "./talk.ts";

const unpriced = { name: "openai/unheard-of", api: "openai", id: "unheard-of" };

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
])("%s", async (_name, api, id, cap) => {
  const budget = new Budget({ usd: 0.01, tokens: 10 });
  const spending = budget.reserve({ api, id }, { input: 1e6, output: 0 }, expect.unreachable);
  await expect(spending).rejects.toThrow(`budget of ${cap}`);
});

test("parallel calls, ending in any order, never pass the cap, and are refused only for what was spent", async () => {
  const calls = fc.array(fc.record({ used: fc.nat(100), fails: fc.boolean() }));
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), fc.nat(500), calls, async (scheduler, tokens, planned) => {
      const budget = new Budget({ usd: 0, tokens });
      let started = 0;
      const spending = planned.map(({ used, fails }) =>
        budget.reserve(unpriced, { input: 100, output: 0 }, async () => {
          started++;
          await scheduler.schedule(Promise.resolve());
          if (fails) throw new Error("Failed");
          budget.charge(unpriced, { input: used, output: 0 });
        }),
      );
      await scheduler.waitFor(Promise.allSettled(spending));
      expect(budget.spend.unpricedTokens).toBeLessThanOrEqual(tokens);
      if (started < planned.length) expect(budget.spend.unpricedTokens + 100).toBeGreaterThan(tokens);
    }),
    { seed: 1 },
  );
});

test("the cap's refusal is not passed on to a fallback", async () => {
  const model = await scriptedModel({});
  const env = {
    ...model.env,
    PULLPROOF_MODELS: "openai/gpt-6-astra,compatible/free",
    OPENAI_API_KEY: "dummy",
    OPENAI_BASE_URL: model.env.PULLPROOF_BASE_URL,
  };
  await expect(talk(env, new Budget({ usd: 0.01, tokens: 1e6 }))).rejects.toBeInstanceOf(BudgetError);
  expect(model.requests).toEqual([]);
});

test("retries count as requests, and reasoning that shows only in the total counts as output", async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 5110 };
  const replies = [
    { status: 503, headers: { "retry-after": "0" } },
    { ...call("verdict", { verdict: "rejected" }), usage },
  ];
  const budget = new Budget({ usd: 10, tokens: 1e6 });
  await talk((await scriptedModel({ verifier: () => replies.shift() })).env, budget);
  expect(budget.spend).toMatchObject({ requests: 2, inputTokens: 100, outputTokens: 5010 });
});

test.each([
  ["the listed price", "", 0.2 + 0.08 + 0.25 + 1],
  ["a configured price", "price: { input: 1, output: 3, cacheRead: 0.5 }", 0.1 + 0.4 + 0.125 + 0.3],
])("cached tokens are billed at %s", (_name, details, usd) => {
  const roster = rosterFor(
    { ANTHROPIC_API_KEY: "dummy" },
    `{ details: { anthropic/claude-sonnet-5-5: { ${details} } } }`,
  );
  const usage = { input: 1e6, cacheRead: 8e5, cacheWrite: 1e5, output: 1e5 };
  expect(estimateCost(roster.pick("builder", "low"), usage)).toEqual({ usd: expect.closeTo(usd), tokens: 0 });
});
