// Model faults as a user meets them.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { call, report, turns } from "../support/model.ts";
import { createRepo, scriptedModel, tempDir } from "../support/repo.ts";

const NOW = { "retry-after": "0" };
const CODE = Array.from(
  { length: 300 },
  (_, n) => `export const price${n} = (cents) => Math.round(cents * ${n});\n`,
).join("");

async function review(script, { config = "", env = () => ({}) } = {}) {
  const repo = createRepo({ ".github/pullproof.yml": config });
  repo.write({ "prices.js": CODE });
  const model = await scriptedModel(script);
  const { stdout, stderr, exitCode } = await repo.pullproof(["review", "--tier=low", "--format=json"], {
    ...model.env,
    ...env(model),
  });
  return { ...JSON.parse(stdout), stderr, exitCode, bodies: model.requests.map(({ body }) => body), model };
}

const reading = (prompt_tokens) => ({ ...report(), usage: { prompt_tokens, completion_tokens: 5 } });

test.each([
  ["fails", { status: 500, headers: NOW, message: "No capacity" }, "answered 500: No capacity", 3],
  ["is rate-limited", { status: 429, headers: NOW }, "answered 429", 5],
  ["refuses", { content: "", finish: "content_filter" }, "refused", 1],
  ["gives no answer text", { content: "" }, "empty", 3],
  ["is cut off", { ...report(), finish: "length" }, "cut off", 1],
  ["never closes its arguments", call("report", '{"findings": []'), "not a valid tool call", 3],
  ["reads only part of the prompt", reading(2000), "read only 2,000 tokens", 1],
])("a model that %s leaves the review incomplete, and is named", async (_name, reply, cause, requests) => {
  const { exitCode, error, files, spend } = await review({ reviewer: () => reply });
  expect(exitCode).toBe(3);
  expect(error).toContain("compatible/scripted");
  expect(error).toContain(cause);
  expect(files.map(({ state }) => state)).toEqual(["unread"]);
  expect(spend.requests).toBe(requests);
});

test("a model that hangs leaves the review incomplete", async () => {
  const { exitCode, error } = await review(
    { reviewer: () => new Promise(() => {}) },
    { env: () => ({ PULLPROOF_MODEL_TIMEOUT: "0.2" }) },
  );
  expect([exitCode, error]).toEqual([3, expect.stringContaining("did not answer")]);
});

test("a limit over five minutes holds, though Node's fetch would give up then", async () => {
  // Stands in for the five minutes.
  const impatient = path.join(tempDir(), "impatient.cjs");
  const undici = JSON.stringify(createRequire(import.meta.url).resolve("undici-7"));
  writeFileSync(impatient, `const u = require(${undici}); u.setGlobalDispatcher(new u.Agent({ headersTimeout: 1 }));`);
  const { exitCode, spend } = await review(
    { reviewer: () => sleep(2000, report()) },
    { env: () => ({ PULLPROOF_MODEL_TIMEOUT: "900", NODE_OPTIONS: `--require ${impatient}` }) },
  );
  expect([exitCode, spend.requests]).toEqual([0, 1]);
});

test("a stand-in's fixed small usage is not taken for a cut prompt", async () => {
  expect((await review({ reviewer: () => reading(1000) })).exitCode).toBe(0);
});

test("a model that keeps going stops at the cap, by its configured price", async () => {
  const usage = { prompt_tokens: 50_000, completion_tokens: 10_000 };
  const config =
    "budget: { reviewUsd: 0.5 }\nmodels: { details: { compatible/scripted: { price: { input: 2, output: 10 } } } }";
  const { exitCode, error, spend } = await review(
    { reviewer: () => ({ ...call("search", { pattern: "x" }), usage }) },
    { config },
  );
  expect([exitCode, error]).toEqual([3, expect.stringContaining("budget of $0.50")]);
  expect(spend).toMatchObject({ requests: 2, usd: expect.closeTo(0.4) });
});

test("a second endpoint takes over with its own key, and the log says so", async () => {
  const spare = await scriptedModel({ reviewer: () => report() });
  const env = () => ({
    PULLPROOF_MODELS: "compatible/first,my-spare/second",
    PULLPROOF_API_KEY: "first-key",
    PULLPROOF_MY_SPARE_BASE_URL: spare.env.PULLPROOF_BASE_URL,
    PULLPROOF_MY_SPARE_API_KEY: "second-key",
  });
  const { exitCode, stderr } = await review({ reviewer: () => ({ content: "" }) }, { env });
  expect(exitCode).toBe(0);
  expect(stderr).toMatch(/compatible\/first gave 3 replies .* Falling back to my-spare\/second/);
  expect(spare.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer second-key"]);
});

test("refused settings are dropped, one retry each", async () => {
  const reviewer = ({ body }) => {
    const field = ["reasoning_effort", "max_tokens"].find((name) => name in body);
    return field ? { status: 400, message: `Unsupported parameter: '${field}'` } : report();
  };
  const { exitCode, stderr, bodies } = await review({ reviewer }, { config: "models: { effort: low }" });
  expect(exitCode).toBe(0);
  expect(stderr).toContain("does not take effort");
  expect(bodies.map((body) => body.max_completion_tokens)).toEqual([undefined, undefined, 16_000]);
});

test("an endpoint that refuses tools is told of them in words, and answers in text", async () => {
  const { exitCode, bodies } = await review({
    reviewer: () => ({ status: 400, message: "registry.ollama.ai/library/gemma does not support tools" }),
    toolless: turns(
      { content: '{"name": "search", "arguments": {"pattern": "price299"}}' },
      { content: '{"findings": []}' },
    ),
  });
  expect(exitCode).toBe(0);
  expect(bodies[1].messages[0].content).toMatch(/^report: .*"findings"/m);
  expect(bodies[2].messages.at(-1).content).toContain("cents * 299");
});

test("arguments with no closing brace are not run, and the next request is valid", async () => {
  const { exitCode, bodies } = await review({ reviewer: turns(call("search", '{"pattern": "price1"'), report()) });
  const [asked, answer] = bodies[1].messages.slice(-2);
  expect(exitCode).toBe(0);
  expect(JSON.parse(asked.tool_calls[0].function.arguments)).toEqual({});
  expect(answer).toMatchObject({
    tool_call_id: asked.tool_calls[0].id,
    content: expect.stringContaining("Nothing ran"),
  });
});
