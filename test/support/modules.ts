// A plan with one task for each of some small modules, and the replies that build them.
import { call } from "./model.ts";

export const MODULES_CONFIG = "checks: node --test\n";

/** `after` maps a module's name to those that it follows. */
export const modulesPlan = (names, after = {}) => ({
  title: "Add the modules",
  summary: "Add one module for each name.",
  requirements: names.map((name) => ({ id: `R-${name}`, text: `When ${name} is called, it shall give its name.` })),
  criteria: names.map((name) => ({
    id: `C-${name}`,
    requirement: `R-${name}`,
    given: name,
    when: "called",
    then: name,
  })),
  tasks: names.map((name) => ({
    id: name,
    text: `Add ${name}`,
    files: Object.keys(moduleFiles(name)),
    after: after[name] ?? [],
    requirements: [`R-${name}`],
  })),
  risks: [],
  questions: [],
});

export const moduleFiles = (name, gives = name) => ({
  [`src/${name}.mjs`]: `export function ${name}() {\n  return "${gives}";\n}\n`,
  [`test/${name}.test.mjs`]: `import assert from "node:assert/strict";
import test from "node:test";
import { ${name} } from "../src/${name}.mjs";

test("${name} gives its name", () => assert.equal(${name}(), "${name}"));
`,
});

export const finishModule = (name, more = {}) =>
  call("finish", {
    subject: `Add ${name}`,
    summary: `Adds ${name}.`,
    tests: [{ criterion: `C-${name}`, path: `test/${name}.test.mjs`, name: `${name} gives its name` }],
    ...more,
  });

export const taskOf = ({ prompt }) => /Build only task (\w+)/.exec(prompt)?.[1];
