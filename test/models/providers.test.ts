import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { defaultConfig } from "../../src/core/parse-config.ts";
import { Budget } from "../../src/models/budget.ts";
import { findModels } from "../../src/models/providers.ts";
import { talk } from "./talk.ts";

test.each([
  ["anthropic", (url) => ({ ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: `${url}/v1` }), "usd"],
  ["anthropic, without /v1", (url) => ({ ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: url }), "usd"],
  ["openai", (url) => ({ OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${url}/v1` }), "usd"],
  ["google", (url) => ({ GEMINI_API_KEY: "dummy", GEMINI_BASE_URL: `${url}/v1beta` }), "usd"],
  ["compatible", (url) => ({ PULLPROOF_MODELS: "compatible/any", PULLPROOF_BASE_URL: `${url}/v1` }), "unpricedTokens"],
])("%s carries a tool loop, and is billed", async (name, envFor, unit) => {
  const calling = (tool, args) => ({
    toolCalls: [{ name: tool, arguments: JSON.stringify(args) }],
    ...(name === "google" && { finishReason: "stop" }),
  });
  const mock = new LLMock({ host: "127.0.0.1", port: 0 })
    .on({ toolResultContains: "saw drawer" }, calling("verdict", { verdict: "confirmed" }))
    .on({ toolResultContains: "saw till" }, calling("look", { at: "drawer" }))
    .on({ userMessage: "The till is open." }, calling("look", { at: "till" }));
  const url = await mock.start();
  onTestFinished(() => mock.stop());

  const budget = new Budget({ usd: 10, tokens: 1e6 });
  expect(await talk(envFor(url), budget)).toEqual({ verdict: "confirmed" });
  expect(budget.spend.requests).toBe(3);
  expect(budget.spend[unit]).toBeGreaterThan(0);
});

const KEYS = { ANTHROPIC_API_KEY: "dummy", OPENAI_API_KEY: "dummy", GEMINI_API_KEY: " " };

test.each([
  ["--model", ["openai/flag"], "openai/env", ["openai/config"], ["openai/flag"]],
  ["PULLPROOF_MODELS", [], "openai/a, anthropic/b/c,", ["openai/config"], ["openai/a", "anthropic/b/c"]],
  ["the config", [], "", ["openai/config"], ["openai/config"]],
  ["the keys", [], "", [], [expect.stringMatching(/^anthropic/), expect.stringMatching(/^openai/)]],
])("models are chosen by %s", (_name, chosen, PULLPROOF_MODELS, models, names) => {
  const found = findModels({ ...defaultConfig, models }, chosen, { ...KEYS, PULLPROOF_MODELS });
  expect(found.map(({ name }) => name)).toEqual(names);
});
