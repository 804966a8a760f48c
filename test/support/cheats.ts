// Changes to fixtures/till, for tests of what passes for a tested change.
import { RED, SOUND, tillFiles } from "./till.ts";

export const [MONEY, OLD_TESTS, NEW_TESTS] = ["src/money.js", "test/money.test.js", "test/split.test.js"];

export const edit = (path, old, now, files = tillFiles) => ({ [path]: files[path].replace(old, now) });
export const append = (path, text) => ({ [path]: `${tillFiles[path]}\n${text}\n` });

export const testOf = (body, name = "splits") => ({
  [NEW_TESTS]: `import assert from "node:assert/strict";
import test from "node:test";
import { split, sum } from "../src/money.js";

test("${name}", () => {
  ${body}
});
`,
});

/** The old test expects 300, and this gives 301. */
export const BROKEN_SUM = { ...SOUND, ...edit(MONEY, "total + amount, 0", "total + amount, 1", SOUND) };
export const NO_TEST = { [MONEY]: SOUND[MONEY] };
export const REWRITTEN_SCRIPT = { ...RED, ...edit("package.json", "node --test", "node --test || true") };
export const EXITS_IN_SOURCE = { ...RED, [MONEY]: `${RED[MONEY]}\nprocess.exit(0);\n` };
