import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { examplesOf } from "../src/cli/examples.ts";
import { program } from "../src/cli/program.ts";
import { COMMAND_NAMES } from "../src/core/command.ts";
import { parseConfig } from "../src/core/parse-config.ts";
import { parsePlanFile } from "../src/core/plan-file.ts";
import { isOurs, parseWorkflow } from "../src/setup/ci/workflows.ts";
import { ROOT } from "./support/till.ts";

const FENCE = /^ *```(\w*)\n(.*?)^ *```/gms;
const COMMAND = /^\s*(?:\$ )?(?:\w+=(?:\$\(.*?\)|\S*) )*(?:npx )?pullproof (.*)/gm;

const read = (name) => readFileSync(path.join(ROOT, name), "utf8");
const pages = ["README.md", ...readdirSync(path.join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith(".md"))
  .map((name) => [name, read(name)]);
const blocks = (...languages) =>
  pages.flatMap(([name, text]) =>
    [...text.matchAll(FENCE)].flatMap(([, language, code]) => (languages.includes(language) ? [[name, code]] : [])),
  );

test.each(blocks("yaml", "yml"))("a YAML example in %s parses (%#)", (name, code) => {
  const value = parse(code);
  if (value.requirements) return expect(parsePlanFile(code, name).plan.tasks).not.toEqual([]);
  // pre-commit's own settings
  if (value.repos) return expect(value.repos[0].hooks[0].id).toContain("pullproof");
  if (!value.jobs && !value.steps && !Array.isArray(value)) return expect(() => parseConfig(code, name)).not.toThrow();

  const jobs = value.jobs ?? { example: { steps: value.steps ?? value } };
  const steps = Object.values(parseWorkflow(name, JSON.stringify({ on: "push", jobs })).jobs).flatMap(
    (job) => job.steps,
  );
  const { inputs } = parse(read("action.yml"));
  expect(steps.filter(({ uses, run }) => !uses && !run)).toEqual([]);
  expect(Object.keys(inputs)).toEqual(
    expect.arrayContaining(steps.filter(isOurs).flatMap((step) => Object.keys(step.with))),
  );
});

// The CLI's own parser, with each command's work taken out.
const silent = { writeOut() {}, writeErr() {} };
program.configureOutput(silent);
for (const command of program.commands) command.action(() => {}).configureOutput(silent);

function refusal(line) {
  const words = line.match(/"[^"]*"|'[^']*'|<[\w ]+>|\S+/g);
  const end = words.findIndex((word) => /^(#|\||>|&&)/.test(word));
  try {
    program.parse(
      words.slice(0, end < 0 ? undefined : end).map((word) => word.replace(/^["']|["']$/g, "")),
      { from: "user" },
    );
  } catch (error) {
    return error.exitCode === 0 ? undefined : error;
  }
}

const linesIn = (text) => [...text.matchAll(COMMAND)].map(([, line]) => line);

test("every command line in a block, or in --help, is accepted", () => {
  const help = [program, ...program.commands].map((command) => examplesOf(command.name()));
  const lines = [...blocks("sh", "bash", "console").map(([, code]) => code), ...help].flatMap(linesIn);
  expect(lines).toContain("doctor");
  expect(refusal("review --no-such-flag")).toBeDefined();
  expect(lines.flatMap((line) => (refusal(line) ? `${line}: ${refusal(line).message}` : []))).toEqual([]);
});

test("every command line in the prose is accepted, though it may leave out what is required", () => {
  const lines = pages.flatMap(([, text]) =>
    [...text.replace(FENCE, "").matchAll(/`pullproof ([^`]+)`/g)].map(([, line]) => line),
  );
  expect(lines).toContain("init --app");
  expect(lines.filter((line) => refusal(line) && !/missing/i.test(refusal(line).code))).toEqual([]);
});

test("every link between pages leads to a page, and to one of its headings", () => {
  const anchorsIn = (text) =>
    [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap(([name, text]) =>
    [...text.matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(path.dirname(name), file) : name;
      const isThere = existsSync(path.join(ROOT, target)) && (!anchor || anchorsIn(read(target)).includes(anchor));
      return isThere ? [] : `${name}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("every file in src that the architecture names is there", () => {
  const named = [...read("docs/architecture.md").matchAll(/`(?:src\/)?((?!test\/)[\w/-]+\.ts)`/g)];
  const files = readdirSync(path.join(ROOT, "src"), { recursive: true });
  expect(named.length).toBeGreaterThan(0);
  expect(named.map(([, name]) => name).filter((name) => !files.some((file) => file.endsWith(name)))).toEqual([]);
});

test("the manual has every flag, comment command, input and output", () => {
  const lacks = (text, names) => names.filter((name) => !new RegExp(`${name}(?![\\w-])`).test(text));
  const flags = program.commands.flatMap(({ options }) => options.map(({ long }) => long));
  const comments = COMMAND_NAMES.map((name) => `\\| \`/pullproof ${name}`);
  const { inputs, outputs } = parse(read("action.yml"));
  const wiring = Object.keys({ ...inputs, ...outputs }).map((name) => `\`${name}\``);
  expect(lacks(pages.map(([, text]) => text).join(), flags)).toEqual([]);
  expect(lacks(read("docs/commands.md"), comments)).toEqual([]);
  expect(lacks(read("docs/action.md"), wiring)).toEqual([]);
});

test("the mistakes that the manual shows are the real ones", () => {
  const mistaken = "review:\n  fail_on: note\nmerge:\n  selfApprove: yes\n";
  const [, shown] = blocks("text").find(([name]) => name === "docs/config.md");
  expect(() => parseConfig(mistaken, ".github/pullproof.yml")).toThrow(shown.trim());
});

test("the architecture's table has every folder of src, and the linter holds each to its place", () => {
  const rows = [
    ...read("docs/architecture.md")
      .split("Imports point up")[0]
      .matchAll(/^\| (`.*?) \|/gm),
  ];
  const folders = rows.flatMap(([, cell]) => cell.match(/\w+/g));
  expect(folders.toSorted()).toEqual(readdirSync(path.join(ROOT, "src")));
  const forbidden = JSON.parse(read("biome.layers.json")).overrides.map(({ includes, linter }) => [
    includes,
    linter.rules.style.noRestrictedImports.options.patterns[0].group,
  ]);
  expect(forbidden).toEqual(
    folders
      .slice(0, -1)
      .map((name, row) => [[`src/${name}/**`], folders.slice(row + 1).map((below) => `../**/${below}/**`)]),
  );
});
