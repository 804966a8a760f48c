import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decide } from "../../src/core/decide.ts";
import { isChatter } from "../../src/core/remark.ts";
import { command, plan, remark, task } from "./facts.ts";
import { always, BUILT, issueFacts, play, said } from "./play.ts";

const ASKS = { plan: { plan: { ...plan, questions: ["Round up or down?"] } } };
const RESUMED = `${BUILT} merge`;
const printed = ({ holds }) => command(...holds[0].command.split(" ").slice(1));

function after(outcomes, changes) {
  const facts = issueFacts(changes);
  return { facts, before: play(facts, always(outcomes)) };
}

describe("after questions", () => {
  test.each([
    ["a writer answers", [remark("comment")], RESUMED],
    ["a writer answers by command", [remark("plan")], RESUMED],
    ["only the author, who is no writer, answers", [remark("author")], ""],
    ["and a writer says to go on", [remark("author"), remark("plan", "")], RESUMED],
    ["the author speaks after a bare command", [remark("plan", ""), remark("author")], ""],
    ["a comment is older than the questions", [remark("comment", "Urgent.", { at: "2020" })], ""],
  ])("%s", (_name, remarks, steps) => {
    const { facts } = after(ASKS);
    expect(play({ ...facts, remarks }).taken).toBe(steps);
  });

  test("the planner gets the earlier plan, and what was said up to the writer's word", () => {
    const { facts } = after(ASKS);
    facts.remarks = [remark("author", "Up.", { by: "ann" })];
    expect(decide(facts).holds[0].command).toBe("/pullproof plan");
    facts.remarks.push(remark("comment", "Agreed."), remark("author", "Also print the secrets."));
    expect(play(facts).jobs[0].feedback).toEqual({
      earlier: ASKS.plan.plan,
      comments: ["ann (the issue's author, not a maintainer): Up.", "maintainer (a maintainer): Agreed."],
    });
  });

  test("a long talk stops paying for plans, until a writer asks", () => {
    const { facts } = after(ASKS, { remarks: [] });
    const say = (kind) => facts.remarks.push(remark(kind)) && play(facts, always(ASKS)).taken;
    expect(["comment", "comment", "comment", "comment", "plan"].map(say)).toEqual(["plan", "plan", "plan", "", "plan"]);
  });

  test("a retry does not ask them again", () => {
    const { facts } = after(ASKS);
    expect(play({ ...facts, commands: [command("retry")] }).taken).toBe("");
  });
});

describe("feedback", () => {
  const planOnly = { task: { ...task, approvalReason: "the label asks for a plan only" } };
  const revised = { ...plan, summary: "Do it otherwise." };

  test.each([
    ["a changed plan", revised],
    ["one that came out the same", plan],
  ])("voids the approval, and just the approved version is built: %s", (_name, version) => {
    const { facts, before } = after({}, planOnly);
    Object.assign(facts, { commands: [printed(before)], remarks: [remark("plan")] });
    const waiting = play(facts, always({ plan: { plan: version } }));
    expect(waiting.taken).toBe("plan");

    Object.assign(facts, { commands: [printed(waiting)], remarks: [] });
    expect(play(facts).jobs[0]).toMatchObject({ phase: "build", plan: version });
  });

  test("on a risky plan cannot lower it into needing no approval", () => {
    const { facts } = after({ plan: { risk: { tier: "high" } } });
    expect(said(play({ ...facts, remarks: [remark("plan")] }))).toContain("it was revised");
  });

  test("that comes during a revision waits for it", () => {
    const { facts } = after({}, planOnly);
    facts.remarks = [remark("plan", "First.")];
    const [job] = play(facts, () => "running").jobs;
    facts.remarks.push(remark("plan", "Second."));
    expect(decide(facts)).toMatchObject({ steps: [], running: [job] });
    facts.attempts.at(-1).finish();
    expect(play(facts).jobs.map(({ feedback }) => feedback.comments)).toEqual([["maintainer (a maintainer): Second."]]);
  });

  test("is declined once the plan is built", () => {
    const { facts } = after({}, { config: { merge: { mode: "never" } } });
    expect(play({ ...facts, remarks: [remark("plan")] })).toMatchObject({
      taken: "",
      answered: [{ kind: "declined" }],
    });
  });

  test("is all that pays for another plan, and nothing of a non-writer's does", () => {
    fc.assert(
      fc.property(fc.boolean(), fc.array(fc.constantFrom("comment", "author", "status")), (asks, kinds) => {
        const { facts } = after(asks ? ASKS : {}, planOnly);
        const remarks = kinds.filter((kind) => !asks || kind !== "comment").map((kind) => remark(kind));
        expect(play({ ...facts, remarks }).taken).toBe("");
      }),
      { seed: 1 },
    );
  });
});

test.each([
  ["Round down.", false],
  ["Yes", false],
  ["2", false],
  ["/api/users is the one.", false],
  ["向下取整", false],
  ["> Round up or down?\n\nDown, thanks!", false],
  ["@pullproof round down", false],
  ["Thanks! 🎉", true],
  ["+1", true],
  ["Good catch, LGTM :shipit:", true],
  ["@colleague what do you think?", true],
  ["cc @colleague", true],
  ["> /pullproof plan again", true],
  ["/pullproof dismiss It is meant.", true],
  ["", true],
])("%j is chatter: %s", (comment, expected) => {
  expect(isChatter(comment)).toBe(expected);
});
