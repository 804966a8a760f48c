import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FREE, sumCosts } from "../../src/core/cost.ts";
import { decide } from "../../src/core/decide.ts";
import { BASE, blocker, command, HEAD, OTHER, plan, pullFacts, records, task } from "./facts.ts";
import { always, BUILT, issueFacts, play, RED, said } from "./play.ts";

describe("an issue", () => {
  test.each([
    ["all goes well", {}, {}, `${BUILT} merge`, ""],
    ["the plan asks", {}, { plan: { plan: { ...plan, questions: ["Why?"] } } }, "plan", "open questions"],
    ["planning fails", {}, { plan: { status: "failed", plan: null } }, "plan", "Planning failed"],
    ["runs are lost", {}, { plan: "lost" }, "plan plan", "left no record"],
    ["nothing is built", {}, { build: { head: BASE } }, "plan build", "changed nothing"],
    ["the review fails", {}, { review: { status: "failed" } }, BUILT, ""],
    ["merging is off", { config: { merge: { mode: "never" } } }, {}, BUILT, "merge by hand"],
    ["the day's budget is spent", { spentToday: { usd: 49, tokens: 0 } }, {}, "", "Today's budget"],
    ["its runs reach the cap", { config: { budget: { runs: 1 } } }, {}, "plan", "has had 1 run"],
    ["it is on hold", { hold: { state: "wait", text: "Held." } }, {}, "", "Held."],
  ])("%s", (_name, changes, outcomes, steps, reason) => {
    const result = play(issueFacts(changes), always(outcomes));
    expect(result.taken).toBe(steps);
    expect(said(result)).toContain(reason);
  });

  test.each([
    ["a risky plan", {}, { plan: { risk: { tier: "high" } } }, "plan"],
    ["an outsider's plan", { task: { ...task, approvalReason: "an outsider wrote it" } }, {}, "plan"],
    ["a change to a workflow", {}, { build: { paths: [".github/workflows/ci.yml"] } }, "plan build"],
  ])("%s waits for the command that it prints", (_name, changes, outcomes, steps) => {
    const facts = issueFacts({ ...changes, commands: [command("approve", OTHER)] });
    const { taken, holds } = play(facts, always(outcomes));
    expect(taken).toBe(steps);
    facts.commands.push(command(...holds[0].command.split(" ").slice(1)));
    expect(play(facts).taken).toMatch(/merge$/);
  });
});

test("the review of a built change gets the task and its plan, and a dismissed finding is not repaired", () => {
  const dismissals = [{ keys: [blocker.id], reason: "Intended", by: "maintainer", pull: 1 }];
  const facts = issueFacts({ dismissals });
  const jobs = [];
  const { taken } = play(facts, (job) => jobs.push(job) && (job.phase === "review" ? { findings: [blocker] } : {}));
  expect(taken).toBe(`${BUILT} merge`);
  expect(jobs.at(-1)).toMatchObject({ built: true, mayRun: true, intent: "Task\n\nThe plan: Do it." });
});

describe("a pull request", () => {
  const merge = command("merge", HEAD);

  test.each([
    ["nobody asked for a merge", {}, "check review"],
    ["a writer asked", { commands: [merge] }, "check review merge"],
    ["for another commit", { commands: [command("merge", OTHER)] }, "check review"],
    ["and withdrew", { commands: [merge, command("cancel")] }, "check review"],
    ["the base moved", { commands: [merge], change: { baseTip: OTHER } }, "check review check merge"],
    ["it targets another branch", { commands: [merge], pull: { intoDefaultBranch: false } }, "check review"],
    ["it is a draft", { pull: { draft: true } }, "review"],
    ["an outsider wrote it", { pull: { authorIsWriter: false } }, "review"],
    ["reviews are on request", { config: { review: { on: "request" } } }, ""],
    ["and a writer asks", { pull: { authorIsWriter: false }, commands: [command("review")] }, "check review"],
  ])("%s", (_name, changes, steps) => {
    expect(play(pullFacts(changes)).taken).toBe(steps);
  });

  test.each([
    ["a writer's", {}, { mayRun: true, built: false }],
    ["a writer's, from a fork", { pull: { fromFork: true } }, { mayRun: false }],
    ["an outsider's", { pull: { authorIsWriter: false } }, { mayRun: false, depth: "rules" }],
    [
      "an outsider's, once asked for",
      { pull: { authorIsWriter: false }, commands: [command("review")] },
      { mayRun: false },
    ],
  ])("may the review run its code: %s", (_name, changes, expected) => {
    const { job, cap } = decide(pullFacts(changes)).steps.at(-1);
    expect(job).toMatchObject(expected);
    expect(cap.usd === 0).toBe(job.depth === "rules");
  });

  test("a set-up that needs approval runs once it has it, which is for that head alone and no leave to merge", () => {
    const facts = pullFacts({
      commands: [merge, command("approve", HEAD)],
      pull: { author: "maintainer", reviews: [] },
    });
    const refused = { status: "failed", error: "Not approved.", commands: [], needsApproval: true };
    const outcome = ({ phase, setupApproved }) => (phase === "check" && !setupApproved ? refused : {});
    facts.commands.push(command(...play(facts, outcome).holds[0].command.split(" ").slice(1), "colleague"));
    const { taken, gate } = play(facts, outcome);
    expect([taken, gate.conditions.tests.state, gate.conditions.approval.state]).toEqual(["check", "pass", "wait"]);
    facts.change.head = OTHER;
    expect(said(play(facts, outcome))).toContain("registry credentials");
  });

  test.each([
    ["a failed review is repeated", { status: "failed" }, "review merge"],
    ["a complete, blocking one is not", { findings: [blocker] }, ""],
    ["a partial one's blocker outlives it", { status: "partial", findings: [blocker] }, "review"],
  ])("on retry, %s", (_name, review, steps) => {
    const facts = pullFacts({ commands: [merge] });
    play(facts, always({ review }));
    facts.commands.push(command("retry"));
    expect(play(facts).taken).toBe(steps);
  });
});

test("whatever runs report, it ends, reserves within the budgets, and merges only on passing evidence", () => {
  const faults = {
    plan: [],
    build: [{ status: "failed", error: "Failed." }],
    check: [RED.check, { commands: [] }, { head: OTHER }],
    review: [{ findings: [blocker] }, { status: "partial" }, { fullDepth: false }, { head: OTHER }],
  };
  const dollars = fc.integer({ min: 1, max: 30 });
  const budgets = fc.record({ reviewUsd: dollars, issueUsd: dollars, dailyUsd: dollars });
  let merges = 0;
  fc.assert(
    fc.property(budgets, fc.infiniteStream(fc.nat(7)), (budget, dice) => {
      const facts = issueFacts({ config: { budget } });
      const spent = () => sumCosts(facts.attempts.map(({ cost }) => cost));
      Object.defineProperty(facts, "spentToday", { get: spent });
      play(
        facts,
        ({ phase }) => ["lost", ...faults[phase]][dice.next().value],
        ({ steps }) => {
          const reserved = sumCosts([spent(), ...steps.map(({ cap }) => cap ?? FREE)]);
          expect(reserved.usd).toBeLessThanOrEqual(Math.min(budget.issueUsd, budget.dailyUsd) + 1e-9);
          if (!steps.some(({ kind }) => kind === "merge")) return;
          merges++;
          const evidence = facts.attempts.map(({ record }) => record);
          for (const passing of [records.check, records.review]) {
            expect(evidence).toContainEqual(expect.objectContaining({ ...passing, head: facts.change.head }));
          }
        },
      );
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(merges).toBeGreaterThan(0);
});
