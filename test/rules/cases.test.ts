import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CASES, readCases, score } from "./support.ts";

test.concurrent.each(readdirSync(CASES))("the %s set of cases gives its labels and nothing else", async (name) => {
  const results = await score(readCases(path.join(CASES, name)));
  expect(results).not.toHaveLength(0);
  expect(results.filter(({ missed, extra }) => missed.length + extra.length > 0)).toEqual([]);
});
