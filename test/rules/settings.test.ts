import { describe, expect, test } from "vitest";
import { parseConfig } from "../../src/core/parse-config.ts";
import { createRepo } from "../support/repo.ts";
import { check, found } from "./support.ts";

const STOP = "function total() {\n  debugger;\n}\n";

test("levels turn a rule off or rank it, and the last override for a path wins", async () => {
  const config = `rules:
  levels: { debug-log: critical }
  overrides:
    - { paths: legacy, levels: { debug-log: off } }
    - { paths: legacy/kept.js, levels: { debug-log: note } }`;
  const { findings } = await check({ config, head: { "a.js": STOP, "legacy/b.js": STOP, "legacy/kept.js": STOP } });
  expect(findings.map(({ path, severity }) => `${path} ${severity}`)).toEqual(["a.js critical", "legacy/kept.js note"]);
});

test.each([
  ["levels: { debug-logs: off }", /pullproof.yml:2: .*no such rule.*"debug-log"/],
  ["levels: { xss: high }", /must be one of off, critical, warning, note/],
  ["overrides: [{ paths: a, levels: { sqli: off } }]", /no such rule/],
  ["custom: [{ id: xss, language: go, query: (a), message: m }]", /another rule is called "xss"/],
])("%s is refused", (setting, message) => {
  expect(() => parseConfig(`rules:\n  ${setting}`, "pullproof.yml")).toThrow(message);
});

describe("rules that are off by default", () => {
  const head = {
    "src/core/a.ts":
      'import { b } from "../github/b.ts";\nimport { c } from "./c.ts";\n// TODO: tidy\n// TODO(#12): later\n',
    "src/core/b.py": "from ..github import hub\nfrom . import sibling\n",
    "src/core/c.go": 'package core\n\nimport "example.com/app/src/github"\n',
    "src/login.js": 'app.post("/login", login);\napp.post("/orders", order);\n',
    "web/a.css":
      "a { color: #FFF; background: #123456; }\n#add { font-family: Inter, serif; }\nb { font-family: 'Papyrus'; }\n",
  };

  test.each([
    ["{}", []],
    ["{ maxFileLines: 3 }", ["file-length src/core/a.ts:1"]],
    [
      "{ boundaries: [{ from: src/core, deny: src/github }] }",
      ["import-boundary src/core/a.ts:1", "import-boundary src/core/b.py:1", "import-boundary src/core/c.go:3"],
    ],
    ["{ palette: { colors: ['#ffffff'], fonts: Inter } }", ["off-palette web/a.css:1", "off-palette web/a.css:3"]],
    ["{ levels: { todo-comment: note } }", ["todo-comment src/core/a.ts:3"]],
    [
      "{ profile: strict }",
      [
        "missing-auth src/login.js:2",
        "missing-rate-limit src/login.js:1",
        "todo-comment src/core/a.ts:3",
        "untested-change src/core/a.ts:1",
      ],
    ],
  ])("rules: %s", async (rules, findings) => {
    expect(await found({ head, config: `rules: ${rules}` })).toEqual(findings);
  });
});

describe("a user's query", () => {
  const config = (query) =>
    `rules:\n  custom:\n    - { id: no-sleep, language: typescript, message: Do not sleep, paths: src, query: '${query}' }`;
  const SLEEP = '(call_expression function: (identifier) @name (#eq? @name "sleep")) @match';

  test("reports new matches in its language and paths", async () => {
    const head = {
      "src/a.ts": "sleep(1);\nwait(2);\nsleep(3);\n",
      "src/b.tsx": "sleep(4);\n",
      "src/c.js": "sleep(5);\n",
      "d.ts": "sleep(6);\n",
    };
    const findings = await found({ base: { "src/a.ts": "sleep(1);\n" }, head, config: config(SLEEP) });
    expect(findings).toEqual(["no-sleep src/a.ts:3", "no-sleep src/b.tsx:1"]);
  });

  test.each([
    ["(call_expresion) @match", /"no-sleep".*not valid for typescript.*call_expresion/],
    ["(call_expression", /"no-sleep".*not valid for typescript/],
    ["(call_expression)", /captures nothing/],
  ])("%s is refused, whatever changed", async (query, message) => {
    await expect(check({ head: { "notes.txt": "a\n" }, config: config(query) })).rejects.toThrow(message);
  });
});

describe("a suppression", () => {
  test.each([
    ["debugger; // pullproof-ignore debug-log: a teaching sample", 0],
    ["/* pullproof-ignore debug-log -- a teaching sample */\ndebugger;", 0],
    ["debugger; // pullproof-ignore debug-log", 1],
    ["debugger; /* pullproof-ignore debug-log: */", 1],
    ["debugger; // pullproof-ignore xss: another rule", 1],
    ["run(); // pullproof-ignore debug-log: its own line only\ndebugger;", 1],
  ])("%j leaves %i", async (code, left) => {
    expect(await found({ head: { "a.js": `${code}\n` } })).toHaveLength(left);
  });

  test("that the change adds is shown, and an old one is not", async () => {
    const repo = createRepo({ "old.js": "debugger; // pullproof-ignore debug-log: old\n" });
    repo.write({ "new.js": "debugger; // pullproof-ignore debug-log: a teaching sample\n" });
    for (const format of ["text", "markdown"]) {
      const { stdout } = await repo.pullproof(["review", "--no-models", "--format", format]);
      expect(stdout).toMatch(/No findings.*debug-log at new\\?\.js:1 \\?\(a teaching sample/s);
      expect(stdout).not.toContain("old.js");
    }
  });
});
