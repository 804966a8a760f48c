import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { Budget } from "../../src/models/budget.ts";
import { talk } from "./talk.ts";

const BEDROCK = { PULLPROOF_MODELS: "bedrock/us.anthropic.claude-sonnet-5-5", AWS_REGION: "us-east-1" };

test.each([
  ["anthropic", (url) => ({ ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: `${url}/v1` }), "usd"],
  ["anthropic, without /v1", (url) => ({ ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: url }), "usd"],
  ["openai", (url) => ({ OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${url}/v1` }), "usd"],
  ["google", (url) => ({ GEMINI_API_KEY: "dummy", GEMINI_BASE_URL: `${url}/v1beta` }), "usd"],
  [
    "azure",
    (url) => ({ PULLPROOF_MODELS: "azure/gpt-6.1-sol", AZURE_API_KEY: "dummy", AZURE_OPENAI_ENDPOINT: url }),
    "usd",
  ],
  [
    "bedrock",
    (url) => ({ ...BEDROCK, AWS_BEARER_TOKEN_BEDROCK: "dummy", AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url }),
    "usd",
  ],
  [
    "bedrock, signed",
    (url) => ({
      ...BEDROCK,
      AWS_ACCESS_KEY_ID: "dummy",
      AWS_SECRET_ACCESS_KEY: "dummy",
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
    }),
    "usd",
  ],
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
