// Many conversations at once, as a large review starts them.
import pLimit from "p-limit";
import { afterEach, expect, test, vi } from "vitest";
import { verdict } from "../support/model.ts";
import { scriptedModel } from "../support/repo.ts";
import { ample, rosterFor, talkWith } from "./talk.ts";

const NOW = { "retry-after": "0" };
const AT_ONCE = 48;

afterEach(() => vi.useRealTimers());

async function crowd(size, verifier, env = {}) {
  const server = await scriptedModel({ verifier });
  const model = rosterFor({ ...server.env, ...env }).pick("verifier", "low");
  const budget = ample();
  const ask = (prompt) =>
    talkWith(model, { prompt, budget }).then(
      () => "answered",
      ({ message }) => message,
    );
  const outcomes = await pLimit(AT_ONCE).map(
    Array.from({ length: size }, (_, index) => `Packet ${index}.`),
    ask,
  );
  return { outcomes, requests: server.requests, budget, ask };
}

/** Holds replies until `size` requests are waiting, which shows that they were sent together. */
function barrier(size) {
  const waiting = [];
  return () => new Promise((release) => waiting.push(release) >= size && waiting.splice(0).map((go) => go()));
}

test("a healthy model gets all the conversations at once", async () => {
  const together = barrier(AT_ONCE);
  const { outcomes } = await crowd(AT_ONCE, () => together().then(() => verdict("rejected")));
  expect(new Set(outcomes)).toEqual(new Set(["answered"]));
});

test.each([
  ["is down", () => ({ status: 500, headers: NOW }), "answered 500", 2],
  ["has no quota", () => ({ status: 429, headers: NOW }), "answered 429", 2],
  ["refuses the key", () => ({ status: 401 }), "answered 401", 1],
  ["hangs", () => new Promise(() => {}), "did not answer", 1],
  ["refuses to help", () => ({ content: "", finish: "content_filter" }), "refused", 1.25],
  ["is cut off", () => ({ content: "{", finish: "length" }), "cut off", 1.25],
  ["sends no completion", () => ({ status: 200 }), "could not be read", 1.25],
  ["says nothing", () => ({ content: "" }), "empty", 4],
])("when a model %s, the queue fails with no more requests", async (name, reply, message, perSeat) => {
  const { outcomes, budget } = await crowd(300, reply, name === "hangs" ? { PULLPROOF_MODEL_TIMEOUT: "0.3" } : {});
  expect(outcomes.filter((outcome) => !outcome.includes(message))).toEqual([]);
  expect(budget.spend.requests).toBeLessThanOrEqual(AT_ONCE * perSeat);
});

test("a request that always fails does not stop the others", async () => {
  const { outcomes, ask } = await crowd(100, ({ prompt }) =>
    /^Packet [012]\./.test(prompt) ? { status: 500, headers: NOW } : verdict("rejected"),
  );
  expect(outcomes.filter((outcome) => outcome === "answered")).toHaveLength(97);
  expect(await ask("Later.")).toBe("answered");
});

test.each([429, 503])("a burst of %i loses no conversation", async (status) => {
  let seen = 0;
  const { outcomes } = await crowd(AT_ONCE, () => (++seen <= 30 ? { status, headers: NOW } : verdict("rejected")));
  expect(new Set(outcomes)).toEqual(new Set(["answered"]));
});

test("a provider that takes four at a time is not flooded again", async () => {
  let active = 0;
  const { outcomes, requests } = await crowd(AT_ONCE, async () => {
    if (active === 4) return { status: 429, headers: { "retry-after-ms": "20" } };
    active++;
    await new Promise((resolve) => setTimeout(resolve, 50));
    active--;
    return verdict("rejected");
  });
  expect(new Set(outcomes)).toEqual(new Set(["answered"]));
  expect(requests.length).toBeLessThan(AT_ONCE * 3);
});

test("no request goes out before retry-after has passed", async () => {
  const times = [];
  await crowd(1, () =>
    times.push(performance.now()) === 1 ? { status: 429, headers: { "retry-after": "0.2" } } : verdict("rejected"),
  );
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(200);
});

test("PULLPROOF_MODEL_CONCURRENCY caps the requests under way", async () => {
  const pair = barrier(2);
  let active = 0;
  let most = 0;
  const reply = async () => {
    most = Math.max(most, ++active);
    await pair();
    await new Promise((resolve) => setTimeout(resolve, 20));
    active--;
    return verdict("rejected");
  };
  await crowd(8, reply, { PULLPROOF_MODEL_CONCURRENCY: "2" });
  expect(most).toBe(2);
});

test("a failed model is tried again after its cool-down", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const replies = [{ status: 404 }, verdict("rejected")];
  const { ask } = await crowd(1, () => replies.shift());
  expect(await ask("Too soon.")).toContain("answered 404");
  vi.setSystemTime(Date.now() + 5 * 60_000);
  expect(await ask("Now.")).toBe("answered");
});
