import { expect, test } from "vitest";
import { createRepo } from "../support/repo.ts";
import { sandboxed } from "../support/sandbox.ts";
import { startWorld } from "../support/world.ts";

const result = (ruleId, uri, startLine, rest) => ({
  ruleId,
  message: { text: `${ruleId} is wrong` },
  locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }],
  ...rest,
});
const log = (name, results, rules) =>
  JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name, rules } }, results }] });

test("--sarif keeps what is about the change, and joins a fault that the rules found too", async () => {
  const repo = createRepo({ "src/my app.js": "let old;\n", "lib/src/my app.js": "", ".gitignore": "*.sarif\n" });
  repo.write({
    "src/my app.js":
      'let old;\nlet fresh;\napp.get("/", (req, res) => db.query("SELECT a FROM b WHERE " + req.query.c));\n',
    "yarn.lock": "left-pad\n",
    "lint.sarif": `\uFEFF${log("ESLint", [
      result("on-old-line", "src/my%20app.js", 1),
      result("unused", "file:///C:/ci/repo/src/my%20app.js", 2, { level: "error" }),
      result("in-another-file", "file:///ci/repo/lib/src/my%20app.js", 2),
      result("suppressed", "src/my app.js", 2, { suppressions: [{ kind: "inSource" }] }),
    ])}`,
    "scan.sarif": log(
      "Scanner",
      [result("sqli", "./src/my app.js", 3), result("CVE-1", "yarn.lock", 1)],
      [
        { id: "sqli", properties: { tags: ["CWE-89: SQL injection"] } },
        { id: "CVE-1", properties: { "security-severity": "9.8" } },
      ],
    ),
  });
  const review = (format) =>
    repo.pullproof(["review", "--no-models", "--format", format, "--sarif", "lint.sarif", "scan.sarif"]);
  const { findings } = JSON.parse((await review("json")).stdout);
  expect(findings.map(({ category, line, blocking, sources }) => [category, line, blocking, ...sources])).toEqual([
    ["sql-injection", 3, true, "rules", "Scanner"],
    ["CVE-1", 1, true, "Scanner"],
    ["unused", 2, false, "ESLint"],
  ]);
  const [ours] = JSON.parse((await review("sarif")).stdout).runs[0].tool.driver.rules;
  expect(ours).toMatchObject({ id: "sql-injection", properties: { tags: ["external/cwe/cwe-89"] } });
});

test.each([
  [undefined, /The SARIF file a.sarif cannot be read/],
  ["<xml/>", /a.sarif is not JSON/],
  ['{"version":"2.1.0","runs":[{}]}', /a.sarif is not SARIF 2.1.0. At runs.0.tool/],
])("a SARIF file of %s is refused", async (text, message) => {
  const repo = createRepo(text ? { "a.sarif": text } : {});
  const { exitCode, stderr } = await repo.pullproof(["review", "--no-models", "--sarif", "a.sarif"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test.skipIf(!sandboxed)("a check's SARIF is posted with the review", async () => {
  const checks = [{ command: "cp lint.json out.sarif", kind: "lint", sarif: "out.sarif" }];
  const world = await startWorld({ config: { setup: [], checks, merge: { ci: ["tests"] } } });
  const report = log("ESLint", [result("no-var", "src/tax.js", 1), result("elsewhere", "src/money.js", 1)]);
  await world.openPull({ files: { "src/tax.js": "var rate = 1;\n", "lint.json": report } });
  expect(world.phases()).toEqual(["check", "review"]);
  expect(world.summary()).toContain("no-var is wrong");
  expect(world.summary()).not.toContain("elsewhere");
});
