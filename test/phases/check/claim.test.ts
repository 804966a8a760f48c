import { expect, test } from "vitest";
import { configSchema } from "../../../src/core/config.ts";
import { FREE } from "../../../src/core/cost.ts";
import { passed } from "../../../src/core/record.ts";
import { metricFiles } from "../../../src/phases/check/metric-files.ts";
import { createContext } from "../../../src/phases/context.ts";
import { runPhase } from "../../../src/phases/run.ts";
import { createRepo } from "../../support/repo.ts";

const scripts = (more = {}) => JSON.stringify({ scripts: { size: "sh measure.sh", ...more } });
const FILES = {
  "package.json": scripts(),
  "measure.sh": ". ./unit.sh\nnode tools/weigh.js",
  "unit.sh": "export UNIT=1",
  "tools/weigh.js": `const { readFileSync } = require("node:fs");
require("./helper");
readFileSync("weights table.json");
require("node:fs").readdirSync("./samples/");
console.log(require("../src/cost.js"));`,
  "tools/helper.js": "",
  "weights table.json": "{}",
  "samples/one.txt": "1",
  "extra/seed.js": "",
  "src/cost.js": "module.exports = 100;\n",
  "test/cost.test.js":
    'require("node:test")("is a number", () => require("node:assert").ok(require("../src/cost.js")));\n',
};
const CHEAP = { "src/cost.js": "module.exports = 50;\n" };

async function checkClaim(change, { moved, checks = "node --test", ...settings } = {}) {
  const repo = createRepo(FILES);
  const head = repo.commit(change);
  if (moved) repo.git("switch", "--detach", repo.base);
  const base = moved ? repo.commit(moved) : repo.base;
  const size = { command: "npm run -s size", direction: "lower", exact: true, protect: "extra/", ...settings };
  const config = configSchema.parse({ checks, setup: [], metrics: { size } });
  const context = createContext({ repo: { dir: repo.dir }, config, cap: FREE, sandbox: false, log() {} });
  return runPhase({ phase: "check", base, head, key: "key", metric: "size" }, context);
}
const quickly = { command: "sh measure.sh" };

const BY_FUNCTION = { "src/cost.js": "const cost = () => 50;\nmodule.exports = cost();\n" };

test.each([CHEAP, BY_FUNCTION])("a confirmed gain under unchanged tests is the proof (%#)", async (change) => {
  const record = await checkClaim(change, quickly);
  expect(record).toMatchObject({ claim: { comparison: { before: 100, after: 50 } }, proof: { state: "measured" } });
  expect(passed(record)).toBe(true);
});

test.each([
  ["a test is edited", { ...CHEAP, "test/cost.test.js": "" }, {}],
  ["no old test reaches the changed functions", { ...CHEAP, "src/unused.js": "exports.f = () => 1;\n" }, {}],
  ["no check is a test", CHEAP, { checks: [{ command: "true", kind: "lint" }] }],
])("it is no proof if %s", async (_, change, settings) => {
  const record = await checkClaim(change, { ...quickly, ...settings });
  expect(record).toMatchObject({ claim: { holds: true }, proof: { state: "unproved" } });
});

test.each([
  ["there is no gain", { "src/cost.js": "module.exports = 99.5;\n" }, undefined],
  ["the base has since made the same gain", { ...CHEAP, "a.md": "" }, CHEAP],
])("the check fails if %s", async (_, change, moved) => {
  const record = await checkClaim(change, { ...quickly, moved });
  expect([passed(record), record.claim.text]).toEqual([false, expect.stringContaining("No gain of over 1%")]);
});

test("a number that the measured code prints does not pass for the metric's", async () => {
  const change = { "src/cost.js": "console.log(1);\nmodule.exports = 100;\n" };
  const command = `node -p '"cost: " + require("./src/cost")'`;
  await expect(checkClaim(change, { command, protect: "!src/cost.js" })).rejects.toThrow("in another form");
});

test("the check fails on any edit to the metric, however its command reaches the file", async () => {
  const edits = [
    { "measure.sh": "echo 1", "unit.sh": null, "tools/weigh.js": "", "tools/helper.js": "//" },
    { "weights table.json": "[]", "samples/new.txt": "", "extra/seed.js": "//", "src/cost.bench.js": "" },
    { "package.json": scripts({ presize: "true" }), ".npmrc": "script-shell=./x", ".github/pullproof.yml": "" },
  ];
  for (const edit of edits) {
    const record = await checkClaim({ ...CHEAP, ...edit });
    const named = record.claim.text.replace(/^The change edits the metric itself: |\.$/g, "").split(", ");
    expect([passed(record), named.sort()]).toEqual([false, Object.keys(edit).sort()]);
  }
});

test.each([
  ["cd web && npm run size", "web/weigh.js"],
  ["make size", "pkg/cost.py"],
  ["sh web/all.sh", "measure.sh"],
  ["go test -bench .", "pkg/a_test.go"],
])("%s locks %s, and not the code beside it", async (command, path) => {
  const repo = createRepo({
    ...FILES,
    "web/package.json": JSON.stringify({ scripts: { size: "node weigh.js" } }),
    "web/all.sh": "npm run size",
    Makefile: "lint:\r\n\truff pkg/app.py\r\nsize: lint\r\n\t@python -m pkg.cost\r\n",
    ...Object.fromEntries(["web/weigh.js", "web/app.js", "pkg/cost.py", "pkg/app.py"].map((name) => [name, ""])),
  });
  const { isLocked } = await metricFiles({ dir: repo.dir }, repo.base, { command, dir: ".", protect: [] });
  expect([path, "web/app.js", "pkg/app.py", "src/cost.js"].filter(isLocked)).toEqual([path]);
});

test("a number is found in the middle of a long output", async () => {
  const command = "yes words | head -5000; sh measure.sh; yes words | head -5000";
  expect((await checkClaim(CHEAP, { command })).claim.holds).toBe(true);
});

test("the project is built on each side before it is measured", async () => {
  const checks = ["node --test", { command: "cp src/cost.js out.js", kind: "build" }];
  const record = await checkClaim(CHEAP, { checks, command: `node -p 'require("./out.js")'` });
  expect(record.claim.comparison).toMatchObject({ before: 100, after: 50 });
});

test("a timed metric needs to print nothing", async () => {
  const record = await checkClaim(CHEAP, { command: "true", timed: true, exact: false, minGain: 99 });
  expect(record.claim).toMatchObject({ holds: false, text: expect.stringMatching(/\d ms \(/) });
});
