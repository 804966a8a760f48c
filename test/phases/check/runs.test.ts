import { expect, test } from "vitest";
import { describeCheck } from "../../../src/core/gate-tests.ts";
import { describeRun, passed } from "../../../src/core/record.ts";
import { checkBase } from "../../../src/phases/check/check.ts";
import { reasonsText } from "../../../src/report/terminal.ts";
import { createRepo, tempDir } from "../../support/repo.ts";
import { checkChange, contextFor } from "./support.ts";

const DOCS = { "README.md": "New" };
const shown = (record) => reasonsText([describeCheck(record, "here", "", false)]);

test("a check that does not block is shown, and cannot pass for evidence alone", async () => {
  const lint = { command: "exit 3", kind: "lint", blocking: false };
  const record = await checkChange(DOCS, { files: {}, checks: ["true", lint] });
  expect(passed(record)).toBe(true);
  expect(shown(record)).toContain("- exit 3 exited 3 (does not block)");
  expect(passed(await checkChange(DOCS, { files: {}, checks: [{ ...lint, command: "true" }] }))).toBe(false);
});

test("tests that pass only on a retry are flaky, and nothing else is tried twice", async () => {
  const once = (name) => `test -e ~/${name} || { touch ~/${name}; echo 'not ok 1 - wobbles'; exit 1; }`;
  const record = await checkChange(DOCS, { files: {}, checks: [once("a"), { command: once("b"), kind: "lint" }] });
  expect(record.commands).toMatchObject([
    { exitCode: 0, flaky: true },
    { exitCode: 1, flaky: false },
  ]);
  expect(shown(record)).toContain("only on a retry, so it is flaky: wobbles");
});

test("checkBase gives the blocking failures of a commit", async () => {
  const repo = createRepo();
  const checks = ["true", "echo Broken; exit 2", { command: "false", blocking: false }];
  expect(await checkBase(repo.base, contextFor(repo, checks))).toMatchObject([{ exitCode: 2, output: "Broken" }]);
});

const junit = (inside) => `<testsuites><testsuite><testcase name="007">${inside}</testcase></testsuite></testsuites>`;

test.each([
  ["a pass", "cp green out.xml", /exited 0$/],
  ["a folder of reports", "mkdir out.xml; cp green broken out.xml", /exited 0$/],
  ["a failure behind exit code 0", "cp red out.xml", /but its report has 1 failed test: 007/],
  ["no report", "true", /wrote no JUnit report/],
  ["half a report", "cp broken out.xml", /wrote no JUnit report/],
  ["a link", "ln -s green out.xml; touch green", /wrote no JUnit report/],
  ["a committed report", "true", /wrote no JUnit report/, { "out.xml": junit("") }],
])("JUnit: %s", async (_name, command, expected, more = {}) => {
  const files = {
    green: junit(""),
    red: junit("<failure>a &lt; b</failure>"),
    broken: junit("").slice(0, 50),
    ...more,
  };
  const { commands } = await checkChange(DOCS, { files, checks: [{ command, junit: "out.xml" }] });
  expect(describeRun(commands[0])).toMatch(expected);
});

test("a report in a linked folder does not count", async () => {
  const command = `ln -s ${tempDir()} out; cp green out/a.xml`;
  const record = await checkChange(DOCS, { files: { green: junit("") }, checks: [{ command, junit: "out/a.xml" }] });
  expect(passed(record)).toBe(false);
});

test.each([
  ["enough", "SF:a.js DA:1,1 DA:2,0", 50, {}, undefined],
  [
    "too little",
    "SF:$PWD/a.js DA:1,1 DA:2,0",
    51,
    {},
    /ran 1 of 2 changed lines, and 51% must run. Not run: web\/a.js:2/,
  ],
  ["a file that no test loads", "SF:a.js DA:1,1", 100, { "web/b.js": "// Note\nrun();\n" }, /Not run: web\/b.js:2$/],
  ["another folder's file", "SF:a.js DA:1,1", 100, { "api/b.js": "run();\n" }, undefined],
  ["paths from another place", "SF:/elsewhere/web/a.js DA:1,1 DA:2,1", 100, {}, undefined],
  ["an empty report", "", 1, {}, /wrote no LCOV report/],
])("coverage: %s", async (_name, rows, coverage, more, unmet) => {
  const command = `printf '%s\\n' ${rows} end_of_record > lcov.info`;
  const record = await checkChange(
    { "web/a.js": "one();\ntwo();\n", ...more },
    { files: { "web/a.js": "" }, checks: [{ command, dir: "web", lcov: "lcov.info", coverage }] },
  );
  expect(record.commands[0].unmet).toEqual(unmet && expect.stringMatching(unmet));
  expect(passed(record)).toBe(!unmet);
});

const scripts = (entries, rest) => ({ "package.json": JSON.stringify({ scripts: entries, ...rest }) });
const PYPROJECT = '[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = "-q"\n';

// Each command passes only if it sees the word that the change brings.
test.each([
  ["the test script", scripts({ test: "a" }), scripts({ test: "lax" })],
  ["it beside a comment", scripts({ "//": ["Hi"], test: "a" }), scripts({ "//": ["Hi"], test: "lax" })],
  ["a script that runs before it", scripts({ test: "a" }), scripts({ test: "a", pretest: "lax" })],
  ["Jest's key", scripts({}), scripts({}, { jest: { testMatch: ["lax"] } })],
  ["a new config file", {}, { "vitest.config.ts": "lax" }],
  ["npm's shell", {}, { ".npmrc": "script-shell=lax" }],
  ["a Makefile", { Makefile: "" }, { Makefile: "lax" }],
  ["pytest's section", { "pyproject.toml": PYPROJECT }, { "pyproject.toml": PYPROJECT.replace("-q", "lax") }],
  ["a pytest hook", {}, { "conftest.py": "def pytest_sessionfinish(): lax" }],
  ["Maven's switch", { "pom.xml": "" }, { "pom.xml": "<skipTests>lax</skipTests>" }],
  ["a script that the check starts", { "ci.sh": "" }, { "ci.sh": ": lax" }],
  ["one on its second line", { "next.sh": "" }, { "next.sh": ": lax" }],
  [
    "one that a script starts",
    { ...scripts({ test: "node tools/go.js" }), "tools/go.js": "" },
    { "tools/go.js": "lax" },
  ],
])("a change cannot pass by rewriting %s", async (_name, files, change) => {
  const record = await checkChange(change, { files, checks: ": test; sh ci.sh\nsh next.sh; git grep -q lax" });
  expect(record.settings).toMatchObject({ paths: Object.keys(change), failures: [{ exitCode: 1 }] });
  expect(shown(record)).toMatch(/^✗ Tests failed here with the base's/);
});

test.each([
  ["a dependency and a new script", scripts({ test: "a" }), scripts({ test: "a", b: "lax" }, { dependencies: {} })],
  ["a Python dependency", { "pyproject.toml": PYPROJECT }, { "pyproject.toml": PYPROJECT.replace("[]", '["lax"]') }],
  ["a pytest fixture", {}, { "conftest.py": "@pytest.fixture\ndef lax(): pass" }],
  ["a new package's settings", {}, { "web/tsconfig.json": "lax" }],
])("%s stays in place", async (_name, files, change) => {
  expect((await checkChange(change, { files, checks: "git grep -q lax" })).settings).toEqual({
    paths: [],
    failures: [],
  });
});
