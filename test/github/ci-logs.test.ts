import { expect, test } from "vitest";
import { failedStep } from "../../src/github/ci-logs.ts";

const stamped = (lines) => `\uFEFF${lines.map((line) => `2025-01-01T00:00:00.1234567Z ${line}\r\n`).join("")}`;
const step = (command, ...output) => [`##[group]Run ${command}`, command, "env:", "  DB: x", "##[endgroup]", ...output];

test.each([
  [
    "the failed step alone",
    [
      ...step("npm ci", "added 1"),
      ...step("npm test", "\u001B[31mnot ok 1\u001B[0m", "##[error]Exit code 1."),
      "Cleanup",
    ],
    "Run npm test\nnot ok 1\nExit code 1.",
  ],
  ["the last step, when a timeout leaves no error", step("npm test", "waiting"), "Run npm test\nwaiting\n"],
  ["everything, when the steps are not marked", ["one", "", "two"], "one\n\ntwo\n"],
])("a job's log is cut to %s", (_name, lines, expected) => {
  expect(failedStep(stamped(lines))).toBe(expected);
});
