// What each provider's own API is sent.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { ample, rosterFor, talkWith } from "./talk.ts";

/** Serves every provider. It gives the replies in turn, and then 401. */
async function endpoint(...replies) {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    const reply = replies.shift() ?? { status: 401 };
    response.writeHead(reply.status ?? 200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    AWS_REGION: "us-east-1",
    AWS_BEARER_TOKEN_BEDROCK: "dummy",
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
    AZURE_OPENAI_ENDPOINT: url,
  };
  for (const name of ["ANTHROPIC", "OPENAI", "GEMINI", "AZURE", "PULLPROOF"]) {
    Object.assign(env, { [`${name}_API_KEY`]: "dummy", [`${name}_BASE_URL`]: url });
  }
  const talk = (models, changes) =>
    talkWith(rosterFor(env, models).pick("verifier", "low"), changes).catch((error) => error);
  return { bodies, talk };
}

const claude = (name, input, usage = {}) => ({
  type: "message",
  content: [
    { type: "thinking", thinking: "Hm.", signature: "signed-by-claude" },
    { type: "tool_use", id: `toolu_${crypto.randomUUID()}`, name, input },
  ],
  stop_reason: "tool_use",
  usage: { input_tokens: 10, output_tokens: 10, ...usage },
});
const look = (usage) => claude("look", { at: "till" }, usage);

test.each([
  ["anthropic/claude-sonnet-5-5", '"output_config":{"effort":"low"}'],
  ["openai/gpt-6.1-sol", '"reasoning":{"effort":"low"'],
  ["azure/team-model", '"reasoning":{"effort":"low"'],
  ["google/gemini-3.8-flash", '"thinkingLevel":"low"'],
  ["bedrock/us.anthropic.claude-sonnet-5-5", '"effort":"low"'],
  ["compatible/team-model", '"reasoning_effort":"low"'],
])("%s gets an effort only when configured, and no more once it refuses", async (name, setting) => {
  const message = "Unsupported parameter: effort";
  const { bodies, talk } = await endpoint({ status: 401 }, { status: 400, message, error: { message } });
  await talk(name);
  await talk(`{ default: ${name}, effort: { verifier: low } }`);
  const [plain, withEffort, again] = bodies.map((body) => JSON.stringify(body));
  expect(plain).not.toMatch(/effort|thinkingLevel|temperature|top_?p/i);
  expect(withEffort).toContain(setting);
  expect(again).toBe(plain);
});

test("Anthropic caches the system prompt and the growing tail, but writes nothing on the last turn", async () => {
  const { bodies, talk } = await endpoint(
    look({ cache_creation_input_tokens: 1e5 }),
    look({ cache_read_input_tokens: 1e5 }),
  );
  const budget = ample();
  await talk("anthropic/claude-sonnet-5-5", { maxTurns: 3, budget });
  const marked = ({ system, messages }) =>
    [system, ...messages].flatMap((part, index) => (JSON.stringify(part).includes("cache_control") ? [index] : []));
  expect(bodies.map(marked)).toEqual([
    [0, 1],
    [0, 1, 3],
    [0, 3],
  ]);
  expect(budget.spend.usd).toBeCloseTo(0.25 + 0.01, 3);
});

test.each([
  ["anthropic/claude-sonnet-5-5", {}, "cache_control", true],
  ["anthropic/claude-sonnet-5-5", { tools: [] }, "cache_control", false],
  ["bedrock/us.anthropic.claude-sonnet-5-5", {}, "cachePoint", true],
  ["bedrock/meta.llama3-70b-instruct-v1:0", {}, "cachePoint", false],
  ["openai/gpt-6.1-sol", {}, "prompt_cache_key", true],
  ["compatible/any", {}, "cache", false],
])("%s with %j: %s is %s", async (name, changes, field, isSent) => {
  const { bodies, talk } = await endpoint();
  await talk(name, changes);
  expect(JSON.stringify(bodies[0]).includes(field)).toBe(isSent);
});

test("a fallback gets the work so far, and nothing that only the first provider would accept", async () => {
  const { bodies, talk } = await endpoint(look());
  const error = await talk("[anthropic/a, google/b]");
  expect(JSON.stringify(bodies[1])).toContain("signed-by-claude");
  expect(bodies[2].contents).toEqual([
    { role: "user", parts: [{ text: expect.stringMatching(/till is open.*saw till/s) }] },
  ]);
  expect(error.message).toMatch(/anthropic\/a answered 401.*google\/b answered 401/);
});

test("a schema goes out with no union, and is still checked strictly", async () => {
  const input = z.object({
    fixes: z.array(z.object({ line: z.int().min(1).nullish(), kind: z.union([z.literal("a"), z.int()]) })),
  });
  const valid = { fixes: [{ line: null, kind: 2 }] };
  const { bodies, talk } = await endpoint(claude("end", { fixes: [{ line: 0, kind: "a" }] }), claude("end", valid));
  const { result } = await talk("anthropic/a", { tools: [], finish: { name: "end", description: "End.", input } });
  expect(bodies[0].tools[0].input_schema.properties.fixes.items).toEqual({
    type: "object",
    properties: { line: { type: "integer" }, kind: { type: "string", enum: ["a"] } },
    required: ["kind"],
  });
  expect(result).toEqual(valid);
});
