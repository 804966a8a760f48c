// In a file of its own, because importing nock takes over every request that the process makes.
import nock from "nock";
import { expect, test } from "vitest";
import { talk } from "./talk.ts";

nock.disableNetConnect();

const KEYS = { ANTHROPIC_API_KEY: "key-a\n", OPENAI_API_KEY: "key-o", GEMINI_API_KEY: "key-g" };

test.each([
  ["anthropic", "https://api.anthropic.com", "/v1/messages", "key-a"],
  ["openai", "https://api.openai.com", "/v1/responses", "key-o"],
  ["google", "https://generativelanguage.googleapis.com", "/v1beta/models/any:generateContent", "key-g"],
])("%s's key, and no other, goes to its own host", async (provider, host, path, key) => {
  let sent;
  nock(host)
    .post(path)
    .reply(function () {
      sent = JSON.stringify(this.req.headers);
      return [401, {}];
    });
  await expect(talk({ ...KEYS, PULLPROOF_MODELS: `${provider}/any` })).rejects.toThrow("answered 401");
  expect(sent.match(/key-\w/g)).toEqual([key]);
});
