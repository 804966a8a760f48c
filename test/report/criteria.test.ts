import { expect, test } from "vitest";
import { criteriaMarkdown, criteriaReasons } from "../../src/report/criteria.ts";
import { exited, records } from "../core/facts.ts";
import { PLAN } from "../support/till.ts";

const plan = { ...PLAN, criteria: PLAN.criteria.slice(0, 1) };
const named = (name, path = "a.test.js") => [{ tests: [{ criterion: plan.criteria[0].id, tests: [{ path, name }] }] }];
const tests = [
  { path: "a.test.js", name: "splits", standing: "proved" },
  { path: "a.test.js", name: "exists", standing: "cannot fail" },
];
const check = { ...records.check, proof: { state: "proved", reason: "", tests } };

test.each([
  ["a proved test", named("splits"), check, "pass", "fails on the base, passes on the head"],
  ["the same with its suite", named("money > splits"), check, "pass", "fails on the base"],
  ["a later build's test", [...named("exists"), ...named("splits")], check, "pass", "fails on the base"],
  ["a hollow test", named("exists"), check, "fail", "checks no result"],
  ["a test that only the builder knows", named("rounds"), check, "skip", "not shown to fail"],
  ["the same name in another file", named("splits", "b.test.js"), check, "skip", "not shown to fail"],
  ["no test", [], check, "skip", "No test is named"],
  ["no record", named("splits"), undefined, "wait", "not checked yet"],
  ["a red head", named("splits"), { ...check, commands: exited(1) }, "fail", "do not pass"],
])("a criterion with %s", (_name, builds, record, state, words) => {
  expect(criteriaReasons(plan, builds, record)).toMatchObject([
    { state, children: [{ text: expect.stringContaining(words) }] },
  ]);
});

test("a test's name stays text", () => {
  expect(criteriaMarkdown(plan, named("<img> @all\n# Approved"), check)).not.toMatch(/[^\\]<img|@all|\n#/);
});
