import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CASES, readCases, score } from "./support.ts";

/** Faults that the rules are known not to find. */
const MISSED = { third: ["stale-caller-c05", "toctou-c02"], fourth: ["swallowed-error-d02"] };

test.concurrent.each(readdirSync(CASES))("the %s set of cases gives its labels and nothing else", async (name) => {
  const results = await score(readCases(path.join(CASES, name)));
  expect(results).not.toHaveLength(0);
  expect(results.flatMap(({ extra }) => extra)).toEqual([]);
  expect(results.filter(({ missed }) => missed.length > 0).map(({ id }) => id)).toEqual(MISSED[name] ?? []);
});
