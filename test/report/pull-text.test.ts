import fc from "fast-check";
import { expect, test } from "vitest";
import { walkthrough, withWalkthrough } from "../../src/report/pull-text.ts";
import { plan, records } from "../core/facts.ts";

const specified = { ...plan, criteria: [{ id: "C1", given: "ten cents", when: "split", then: "none is lost" }] };
const built = (text, name = "splits") => ({
  ...records.build,
  summary: text,
  walkthrough: text,
  tests: [{ criterion: "C1", tests: [{ path: "a.test.js", name }] }],
});
const first = walkthrough(specified, [built("Read split() first.")]);
const second = walkthrough(specified, [built("Read split() first."), built("Renamed the test.", "shares")]);

test("the text has the walkthrough, what changed since, and each criterion's newest tests", () => {
  expect(second).toMatch(/Read split\(\) first.*C1: Given ten cents.*"shares".*Renamed the test/s);
  expect(second).not.toContain('"splits"');
});

test.each([
  ["words around it", `Closes #1\n\n${first}\n\nMine $&.`, `Closes #1\n\n${second}\n\nMine $&.`],
  ["line ends that GitHub's editor changed", `${first}\nMine.`.replaceAll("\n", "\r\n"), `${second}\r\nMine.`],
  ["an edit within it", first.replace("first", "last"), first.replace("first", "last")],
  ["its removal", "All mine.", "All mine."],
])("an update keeps a person's %s", (_name, body, expected) => {
  expect(withWalkthrough(body, second)).toBe(expected);
});

test("whatever a builder writes, the text can be replaced whole, and closes no issue", () => {
  const piece = fc.constantFrom("<!-- pullproof:end -->", "`", "\n", "\r", "- ", "Fixes #2", "@all", "$'", "x");
  fc.assert(
    fc.property(fc.string({ unit: piece }), (text) => {
      const body = walkthrough(specified, [built(text, text), built(text)]);
      expect(withWalkthrough(body, second)).toBe(second);
      expect(body).not.toMatch(/#2|@all/);
    }),
    { seed: 1 },
  );
});
