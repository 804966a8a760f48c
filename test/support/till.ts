// The project in fixtures/till, an issue for it, and scripted replies that build it.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { call, report, turns, verdict } from "./model.ts";

export const ROOT = path.resolve(import.meta.dirname, "../..");

export function fixtureFiles(name) {
  const folder = path.join(ROOT, "fixtures", name);
  return Object.fromEntries(
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => path.join(entry.parentPath, entry.name))
      .map((file) => [path.relative(folder, file), readFileSync(file, "utf8")]),
  );
}

export const tillFiles = fixtureFiles("till");

export const ISSUE = {
  title: "Split an amount between people",
  body: "Add `split(amount, people)`. It returns one share for each person. Shares differ by a cent at most, and add up to the amount.",
};

export const PLAN = {
  title: "Add split() to share an amount between people",
  summary: "Add split(amount, people) to src/money.js, handing out the leftover cents one at a time.",
  requirements: [{ id: "R1", text: "When an amount is split, the shares shall add up to it." }],
  criteria: [{ id: "C1", requirement: "R1", given: "1000 cents", when: "3 people split it", then: "one pays 334" }],
  tasks: [
    {
      id: "T1",
      text: "Add split(), with tests of an even and an uneven split",
      files: ["src/money.js", "test/split.test.js"],
      after: [],
      requirements: ["R1"],
    },
  ],
  risks: [],
  questions: [],
};

const TESTS = `import assert from "node:assert/strict";
import test from "node:test";
import { split } from "../src/money.js";

test("splits evenly", () => {
  assert.deepEqual(split(900, 3), [300, 300, 300]);
});

test("hands out the leftover cents", () => {
  assert.deepEqual(split(1000, 3), [334, 333, 333]);
});
`;

const REFUND_TEST = `
test("splits a refund", () => {
  assert.deepEqual(split(-1000, 3), [-333, -333, -334]);
});
`;

/** Loses the leftover cents, which the tests catch. */
const ROUNDED = "  return Array.from({ length: people }, () => Math.round(amount / people));";
/** Wrong for a refund, which only the review catches. */
export const FAULTY_LINE = "  const leftover = amount % people;";
export const FIXED_LINE = "  const leftover = amount - share * people;";
const shared = (leftover) =>
  `  const share = Math.floor(amount / people);\n${leftover}\n  return Array.from({ length: people }, (_, index) => share + (index < leftover ? 1 : 0));`;

const withSplit = (body) => `${tillFiles["src/money.js"]}\nexport function split(amount, people) {\n${body}\n}\n`;
const filesFor = (body) => ({ "test/split.test.js": TESTS, "src/money.js": withSplit(body) });

/** The change in three states. */
export const RED = filesFor(ROUNDED);
export const FAULTY = filesFor(shared(FAULTY_LINE));
export const SOUND = filesFor(shared(FIXED_LINE));

export const FINDING = {
  path: "src/money.js",
  line: 22,
  quote: FAULTY_LINE,
  severity: "critical",
  category: "logic",
  title: "A refund's shares do not add up",
  body: "`Math.floor` rounds down but `%` keeps the sign, so `split(-1000, 3)` gives three shares of -334 and refunds 2 cents too much.",
  suggestion: FIXED_LINE,
};

export const finish = (subject = PLAN.title, summary = "Shares differ by a cent at most.") =>
  call("finish", {
    subject,
    summary,
    tests: [{ criterion: "C1", path: "test/split.test.js", name: "hands out the leftover cents" }],
  });
export const writes = (files) => Object.entries(files).map(([path, content]) => call("write", { path, content }));

/** Gets it right the first time. */
export const smoothScript = () => ({
  planner: () => call("plan", PLAN),
  critic: () => call("critique", { objections: [] }),
  judge: () => call("choose", { choice: "A", reason: "It is smaller." }),
  builder: turns([...writes(SOUND), finish()], finish()),
  reviewer: ({ prompt }) => (prompt.includes(`+${FAULTY_LINE}`) ? report(FINDING) : report()),
  verifier: () => verdict("confirmed"),
});

const firstBuild = turns(
  call("read", { path: "src/money.js" }),
  [...writes(RED), finish()],
  [call("edit", { path: "src/money.js", old: ROUNDED, new: shared(FAULTY_LINE) }), finish()],
);

const repairBuild = turns([
  call("write", { path: "test/split.test.js", content: TESTS + REFUND_TEST }),
  call("edit", { path: "src/money.js", old: FAULTY_LINE, new: FIXED_LINE }),
  finish(
    "Make a refund's shares add up",
    "The leftover is now measured from the floored share, so it is never negative.",
  ),
]);

/** Fails a check and repairs it, then draws a blocking finding and fixes that. */
export const bumpyScript = () => ({
  ...smoothScript(),
  planner: turns(call("read", { path: "src/money.js" }), call("plan", PLAN)),
  builder: (request) => (request.prompt.includes("<review-findings>") ? repairBuild : firstBuild)(request),
});
