import { expect, test } from "vitest";
import { decide } from "../../src/core/decide.ts";
import { whyWithdrawn } from "../../src/core/withdrawal.ts";
import { BASE, command, HEAD, OTHER, pullFacts, remark } from "./facts.ts";

const [first, second] = ["Why?", "How?"].map((question) =>
  remark("ask", question, { query: { question }, base: BASE, head: HEAD }),
);
const asks = ({ steps }) => steps.filter(({ job }) => job?.phase === "ask");
const [{ job, cap, errand }] = asks(decide(pullFacts({ questions: [first] })));
const running = { phase: "ask", key: job.key, head: HEAD, errand, cost: cap, retryMark: 0, state: "running" };

test("questions take turns, and leave the gate as it was", () => {
  const decision = decide(pullFacts({ questions: [first, second] }));
  expect(asks(decision).map(({ job }) => job.question)).toEqual(["Why?"]);
  expect(decision.gate).toEqual(decide(pullFacts()).gate);
  expect(asks(decide(pullFacts({ questions: [second, first], attempts: [running] })))).toEqual([]);
});

test.each([
  ["a push", { questions: [{ ...first, head: OTHER }] }, undefined],
  ["the label's removal", { hold: { state: "wait", text: "Removed." } }, undefined],
  ["its comment's deletion", { questions: [] }, "cancelled"],
  ["a cancel", { commands: [command("cancel")] }, "cancelled"],
])("a running question, after %s", (_, change, fate) => {
  const facts = pullFacts({ questions: [first], attempts: [running], ...change });
  expect(whyWithdrawn(facts, decide(facts), running)).toBe(fate);
});

test.each([
  ["budget.dailyUsd", { spentToday: { usd: 50, tokens: 0 } }],
  ["budget.issueUsd", { attempts: [{ ...running, key: "other", state: "recorded", cost: { usd: 15, tokens: 0 } }] }],
  ["A bad config", { hold: { state: "fail", text: "A bad config." } }],
])("a question is declined, naming the cause: %s", (cause, change) => {
  const decision = decide(pullFacts({ questions: [first], ...change }));
  expect([asks(decision), decision.answers]).toMatchObject([[], [{ text: expect.stringContaining(cause) }]]);
});

test.each(["issueUsd", "dailyUsd"])("a question and a review that start together share budget.%s", (limit) => {
  const { steps } = decide(pullFacts({ questions: [first], config: { budget: { reviewUsd: 3, [limit]: 5 } } }));
  const paid = steps.filter(({ cap }) => cap?.usd > 0).map(({ job, cap }) => `${job.phase} $${cap.usd}`);
  expect(paid).toEqual(["review $3", "ask $2"]);
});
