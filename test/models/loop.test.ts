import { afterEach, expect, test, vi } from "vitest";
import { ModelError } from "../../src/core/errors.ts";
import { call, turns, verdict } from "../support/model.ts";
import { scriptedModel } from "../support/repo.ts";
import { talk } from "./talk.ts";

const NOW = { "retry-after": "0" };
const ask = async (verifier, env = {}) => talk({ ...(await scriptedModel({ verifier })).env, ...env });

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["keeps failing", { status: 500, headers: NOW }, "answered 500"],
  ["refuses the key", { status: 401 }, "Check its key"],
  ["is not there", { status: 404 }, "Check the model's id"],
  ["sends no completion", { status: 200 }, "compatible/scripted"],
  ["says nothing", { content: "" }, "empty or not a valid tool call"],
  ["only chats", { content: "Looks good to me." }, "empty or not a valid tool call"],
  ["sends broken arguments", call("verdict", '{"verdict": "conf'), "not a valid tool call"],
  ["is cut off", { content: '{"verdict": "confirmed"}', finish: "length" }, "cut off"],
  ["is filtered", { content: "", finish: "content_filter" }, "refused"],
  ["only thinks", { content: '<think>{"verdict": "rejected"}' }, "empty or not a valid tool call"],
  ["ends twice", [verdict("rejected"), verdict("confirmed")], "not a valid tool call"],
  ["asks for an hour's wait", { status: 429, headers: { "retry-after": "3600" } }, "answered 429"],
  ["never ends", call("look", { at: "till" }), "did not finish in 5 turns"],
])("a model that %s gives no result", async (_name, reply, message) => {
  const error = await ask(() => reply).catch((caught) => caught);
  expect(error).toBeInstanceOf(ModelError);
  expect(error.message).toContain(message);
});

test.each([
  ["0.0505", "did not answer in 0.0505 s"],
  ["5m", "must be a number of seconds"],
])("a model that hangs, with a time limit of %s", async (limit, message) => {
  await expect(ask(() => new Promise(() => {}), { PULLPROOF_MODEL_TIMEOUT: limit })).rejects.toThrow(message);
});

test.each([
  ["broken arguments", call("verdict", "{")],
  ["a wrong value", verdict("maybe")],
  ["an unknown tool", call("guess")],
  ["JSON as text", { content: 'Here:\n```json\n{"verdict": "confirmed"}\n```' }],
  ["JSON after a draft", { content: '<think>{"verdict": "rejected"}</think>{"verdict": "confirmed"}' }],
  ["JSON after other braces", { content: 'In `f() {}`:\n```json\n{"verdict": "confirmed"}\n```' }],
  ["a call as text", { content: '<tool_call>{"name": "verdict", "arguments": {"verdict": "confirmed"}}</tool_call>' }],
])("%s can still end well", async (_name, first) => {
  const second = first.content ? { status: 400 } : verdict("confirmed");
  expect(await ask(turns(first, second))).toEqual({ verdict: "confirmed" });
});

test("a busy endpoint is tried again", async () => {
  const replies = [{ status: 429, headers: NOW }, { status: 503, headers: NOW }, verdict("rejected")];
  expect(await ask(() => replies.shift())).toEqual({ verdict: "rejected" });
});

test("an error that echoes the key shows no part of it", async () => {
  const key = "dummy-key-0123456789-abcdefghij";
  vi.stubEnv("PULLPROOF_API_KEY", `${key}\n`);
  const error = await ask(() => ({ status: 401, message: `${"x".repeat(280)} ${key}` })).catch((caught) => caught);
  expect(error.message).not.toContain("dummy-key");
});

test("a model whose server hides the tools is told of them in words", async () => {
  const content = (last) => (/^verdict: .*"rejected"/m.test(last) ? '{"verdict": "rejected"}' : "The till seems fine.");
  expect(await ask(({ last }) => ({ content: content(last) }))).toEqual({ verdict: "rejected" });
});
