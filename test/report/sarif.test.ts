import { expect, test } from "vitest";
import { toSarif } from "../../src/report/sarif.ts";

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
