// Histories that once broke a rule.
import { expect, test } from "vitest";
import { fault, history, label, open, shepherd, step } from "./steps.ts";
import { withThreads } from "./threads.ts";

const deleteRecord = step("delete a record", { nth: 0 });
const reviewerErrs = fault("job", "err");

const cases = [
  {
    name: "closing and reopening buys no second review",
    steps: [open("bug"), step("close or reopen", { undo: "quiet" }), shepherd()],
    outcome: { merges: 0, reviews: 1 },
  },
  {
    name: "a blocker outlives a review at another tier",
    steps: [open("bug"), reviewerErrs, step("toggle the label"), shepherd()],
    outcome: { merges: 0, reviews: 2 },
  },
  {
    name: "records that are gone from GitHub are made again, though the App remembers them",
    steps: [open("sound"), deleteRecord, deleteRecord, step("move the base", { trait: "sound" }), shepherd()],
    outcome: { merges: 1, reviews: 2 },
  },
  {
    name: "a replica that keeps losing the race for the ledger comes back to its subject",
    setup: { way: "replicas" },
    steps: Array(24).fill(open("sound", { when: 0 })),
    outcome: { reviews: 24 },
  },
  {
    name: "a risky plan still needs approval when harmless code is pushed over its build",
    setup: { mode: "auto" },
    steps: [
      label("risky"),
      step("move the base", { trait: "sound" }),
      shepherd(),
      step("push", { trait: "sound", how: "plain" }),
    ],
    outcome: { merges: 0, reviews: 2 },
  },
  {
    name: "a label is not lost when the first control run fails and the next comes a day later",
    setup: { way: "workflows", mode: "auto" },
    steps: [fault("event", "drop"), label("sound"), step("wait a day")],
    outcome: { merges: 1, reviews: 1 },
  },
  {
    name: "an override of an unfinished review still needs an approval",
    setup: { mode: "auto", ci: "named" },
    steps: [fault("job", "give up"), open("sound"), shepherd({ who: "admin", waive: true, omit: "approval" })],
    outcome: { merges: 0, reviews: 1 },
  },
  {
    name: "a plan and a review that start together share what is left of the budget",
    setup: { way: "workflows with a key", tightBudget: true, seed: 6261 },
    steps: [
      fault("job", "die"),
      label("sound"),
      step("delete a record", { nth: 2 }),
      shepherd(),
      step("move the base", { trait: "sound" }),
    ],
    outcome: { reviews: 1 },
  },
  {
    name: "slow writes that together outlast a replica's lease double no dispatch",
    setup: { way: "replicas", seed: 1740 },
    steps: [
      open("sound", { draft: true }),
      step("toggle the label", { undo: 118 }),
      step("fault", { on: "write", what: "stall", skip: 20, times: 3 }),
      step("push", { trait: "sound", how: "plain" }),
      shepherd({ when: 130 }),
    ],
    outcome: { merges: 1, reviews: 4 },
  },
  ...["quiet", 1].flatMap((undo) =>
    ["toggle draft", "close or reopen"].map((action) => ({
      name: `a merge that is refused for "${action}" in its last instant is tried again (undone at ${undo})`,
      steps: [open("sound"), shepherd(), step(action, { when: "merging", undo })],
      outcome: { merges: 1 },
    })),
  ),
  {
    name: "a merge that is refused for a required check in its last instant is tried again when that passes",
    setup: { ci: "named", rules: "required" },
    steps: [
      open("sound"),
      shepherd(),
      step("set a status", { context: "test", state: "pending", when: "merging" }),
      step("set a status", { context: "test", state: "success" }),
    ],
    outcome: { merges: 1 },
  },
];

test("each history that once broke a rule now keeps them all", () =>
  withThreads({}, async ([ask]) => {
    for (const { name, steps, setup, outcome } of cases) {
      const { problems, past } = await ask({ history: history(steps, setup) });
      const merges = past.filter(({ kind }) => kind === "merge").length;
      const reviews = past.filter(({ kind, phase }) => kind === "job" && phase === "review").length;
      expect.soft({ problems, merges, reviews }, name).toMatchObject({ problems: [], ...outcome });
    }
  }));
