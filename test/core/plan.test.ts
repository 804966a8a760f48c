import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/core/errors.ts";
import { completePlan, draftSchema, planFlaws } from "../../src/core/plan-draft.ts";
import { formatPlanFile, parsePlanFile } from "../../src/core/plan-file.ts";
import { PLAN } from "../support/till.ts";

const [task] = PLAN.tasks;
const [criterion] = PLAN.criteria;
const complete = (draft) => completePlan(draftSchema.parse(draft));
const flawsOf = (changes) => planFlaws(complete({ ...PLAN, ...changes })).map(({ message }) => message);
const seeded = { seed: 1, numRuns: 200 };

test.each([
  [{ tasks: [] }, "The plan has no task."],
  [{ criteria: [] }, "R1 has no criterion."],
  [{ criteria: [criterion, { ...criterion, id: "C2", requirement: "R9" }] }, 'C2 names "R9"'],
  [{ tasks: [task, task] }, "Two tasks have the id T1."],
  [{ tasks: [{ ...task, after: ["T7"] }] }, 'T1 names "T7", which is none of the tasks (T1).'],
  [{ tasks: [{ ...task, after: ["T1"] }] }, "T1 waits for itself"],
  [{ tasks: [{ ...task, files: [] }] }, "T1 lists no files."],
  [{ requirements: [...PLAN.requirements, "It shall round."] }, "No task lists R2"],
  [{ requirements: [], criteria: [], tasks: ["a", "b"] }, "several tasks needs requirements"],
  ...["/etc/hosts", "src/../../x", "C:\\x", ".git/config", "./"].map((file) => [
    { tasks: [{ ...task, files: [file] }] },
    "is not a file's path",
  ]),
])("%j is flawed: %s", (changes, message) => {
  expect(flawsOf(changes).join("\n")).toContain(message);
});

test("ids, empty lists and links that can go only one way are filled in", () => {
  const loose = {
    title: PLAN.title,
    summary: PLAN.summary,
    requirements: PLAN.requirements[0].text,
    criteria: { id: null, given: `Given ${criterion.given}`, when: criterion.when, then: criterion.then },
    tasks: [{ text: task.text, files: ["./src/money.js", "test\\split.test.js"], after: null }],
    questions: ["None."],
  };
  expect(complete(loose)).toEqual(PLAN);
});

test("a plan is valid exactly when its tasks can be put in an order", () => {
  const graphs = fc.array(fc.uniqueArray(fc.nat(5), { maxLength: 2 }), { minLength: 6, maxLength: 6 });
  fc.assert(
    fc.property(graphs, (graph) => {
      const done = new Set();
      for (const _round of graph)
        for (const [index, after] of graph.entries()) if (after.every((other) => done.has(other))) done.add(index);
      const tasks = graph.map((after, index) => ({ ...task, id: `T${index}`, after: after.map((id) => `T${id}`) }));
      expect(flawsOf({ tasks }).length === 0).toBe(done.size === graph.length);
    }),
    seeded,
  );
});

test("any text survives the plan file", () => {
  const pieces = fc.constantFrom("a", " #12", ": ", "\n", "- ", "*", "!", "'", '"', "null", "1.10", "é", "`", "---");
  const texts = fc.array(pieces, { minLength: 1 }).map((parts) => parts.join("").trim());
  fc.assert(
    fc.property(texts.filter(Boolean), (text) => {
      const plan = { ...PLAN, summary: text, risks: [text], tasks: [{ ...task, text }] };
      expect(parsePlanFile(formatPlanFile(plan, text), "plan.yml")).toEqual({ plan, request: text });
    }),
    seeded,
  );
});

const FILE = "title: Split\nsummary: Add split().\ntasks:\n  - text: Write it\n    files: src/money.js\n";

test.each([
  [`${FILE}    needs: T2\n`, 'plan.yml:6: unknown key "needs". The keys here are id, text, files, after'],
  [`${FILE}steps: []\n`, 'plan.yml:6: unknown key "steps"'],
  [`${FILE}    after: T2\n`, 'plan.yml:6: T1 names "T2"'],
  [`${FILE}questions: Who pays?\n`, "plan.yml:6: Settle these questions"],
  [FILE.replace("Write it", "Write: it"), "plan.yml:4: this is not valid YAML"],
  [FILE.replace("Write it", "Close #12 too"), "plan.yml:4: put quotes around a value that holds a #"],
  [FILE.replace("Add split().", ""), "plan.yml:2: summary must be text"],
  ["", "plan.yml:1: title must be text"],
])("a mistake in the file gives its line: %#", (source, message) => {
  expect(() => parsePlanFile(source, "plan.yml")).toThrow(message);
});

test("a damaged file is refused in words, or is a valid plan", () => {
  const source = formatPlanFile(PLAN, "Split");
  fc.assert(
    fc.property(fc.nat(source.length), fc.nat(30), fc.string({ maxLength: 3 }), (at, length, typed) => {
      let plan;
      try {
        ({ plan } = parsePlanFile(source.slice(0, at) + typed + source.slice(at + length), "plan.yml"));
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        expect(error.message).toMatch(/^plan\.yml:\d+: /);
        return;
      }
      expect(planFlaws(plan)).toEqual([]);
    }),
    seeded,
  );
});
