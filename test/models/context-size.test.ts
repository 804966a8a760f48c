import { expect, test } from "vitest";
import { verdict } from "../support/model.ts";
import { scriptedModel } from "../support/repo.ts";
import { rosterFor, talkWith } from "./talk.ts";

const EIGHT_THOUSAND_TOKENS = "the till has cash. ".repeat(1700);

async function ask(prompt_tokens, details = "") {
  const server = await scriptedModel({ verifier: () => ({ ...verdict("rejected"), usage: { prompt_tokens } }) });
  const model = rosterFor(server.env, `{ details: { compatible/scripted: { ${details} } } }`).pick("verifier", "low");
  const outcome = await talkWith(model, { prompt: EIGHT_THOUSAND_TOKENS }).then(
    () => "read",
    ({ message }) => message,
  );
  return { outcome, requests: server.requests };
}

test.each([
  [undefined, /^read$/],
  [10, /^read$/],
  [100, /^read$/],
  [6500, /^read$/],
  [2000, /was cut/],
  [4096, /was cut/],
])("of 8,000 tokens, the endpoint reports %s", async (reported, outcome) => {
  expect((await ask(reported)).outcome).toMatch(outcome);
});

test("a prompt beyond the configured context is never sent", async () => {
  expect(await ask(10, "contextTokens: 4096")).toEqual({ outcome: expect.stringContaining("outgrew"), requests: [] });
});

test("a small context leaves room for the prompt beside the reply", async () => {
  expect((await ask(10, "contextTokens: 16000")).requests[0].body.max_tokens).toBe(4000);
});
