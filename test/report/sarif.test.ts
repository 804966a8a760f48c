import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { toSarif } from "../../src/report/sarif.ts";
import { sarifProblem } from "../support/github/rest/code-scanning.ts";

const finding = { id: "f1", category: "logic", severity: "note", line: 1, endLine: 2, title: "A", body: "a[0](b)" };

test("paths are URIs, text holds no link, and a deleted file has no result", () => {
  const [run] = toSarif({
    status: "complete",
    findings: ["src/a b#.js", "gone.js"].map((path) => ({ ...finding, path })),
    files: [{ path: "gone.js", deleted: true }],
  }).runs;
  expect(run.tool.driver.rules).toMatchObject([{ id: "logic" }]);
  expect(run.results).toMatchObject([
    {
      message: { text: "A\na[0] (b)" },
      locations: [{ physicalLocation: { artifactLocation: { uri: "src/a%20b%23.js" } } }],
    },
  ]);
});

test("an incomplete review is not a successful run", () => {
  const [run] = toSarif({ status: "partial", error: "No key.", findings: [], files: [] }).runs;
  expect(run.invocations).toMatchObject([
    { executionSuccessful: false, toolExecutionNotifications: [{ message: { text: "No key." } }] },
  ]);
});

test("a flood of findings from several models is one valid run within Code Scanning's caps", () => {
  const findings = Array.from({ length: 26_000 }, (_, index) => ({
    ...finding,
    id: index.toString(16),
    path: index === 0 ? "" : `src/é ${index}.js`,
    category: ["logic", "security"][index % 2],
    body: randomBytes(1500).toString("base64"),
    sources: [`model-${index % 3}`],
  }));
  const sarif = toSarif({ status: "complete", findings, files: [] });
  expect(sarifProblem(sarif)).toBeUndefined();
  expect(gzipSync(JSON.stringify(sarif)).length).toBeLessThan(10_000_000);
  expect(sarif.runs).toHaveLength(1);
  const [{ results, invocations }] = sarif.runs;
  expect(results).toHaveLength(5000);
  expect(results[0].partialFingerprints).toEqual({ primaryLocationLineHash: "1:1" });
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain("21,000 findings");
});
