import { stripVTControlCharacters } from "node:util";
import { execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { report } from "../support/model.ts";
import { createRepo, emptied, onTerminal, pullproof, scriptedModel, tempDir } from "../support/repo.ts";
import { available } from "../support/sandbox.ts";
import * as till from "../support/till.ts";

const ESC = "\u001B";
const [HIDE_CURSOR, SHOW_CURSOR] = [`${ESC}[?25l`, `${ESC}[?25h`];
const COLOUR = new RegExp(`${ESC}\\[\\d+m`);
const hasScript = available(
  "a terminal",
  execaSync("script", ["--version"], { reject: false }).failed && "util-linux's script is not installed",
);

async function setUp({ files = till.FAULTY, ...script } = {}) {
  const repo = createRepo({ ...till.tillFiles, ".github/pullproof.yml": "checks: node --test\nmask: [ACME-\\d+]\n" });
  repo.write(files);
  const model = await scriptedModel({ ...till.smoothScript(), ...script });
  return { repo, model, start: (args, env) => onTerminal(args, { cwd: repo.dir, env: { ...model.env, ...env } }) };
}

function shown(child, pattern) {
  let text = "";
  return new Promise((resolve) =>
    child.stdout.on("data", (chunk) => {
      text += chunk;
      if (pattern.test(text)) resolve();
    }),
  );
}

describe.runIf(hasScript)("at a terminal", () => {
  test("progress shows the cost so far, and then findings come in colour with their code", async () => {
    const { model, start } = await setUp();
    const child = start(["review", "--tier=low"]);
    const seen = shown(child, /Reviewing · \d+ s · 1 request, [\d,]+ tokens/);
    model.script.verifier = () => seen.then(till.smoothScript().verifier);
    const { stdout, exitCode } = await child;
    expect(exitCode).toBe(1);
    expect(stdout).toMatch(COLOUR);
    expect(stripVTControlCharacters(stdout)).toMatch(
      /21 \| .*Math\.floor.*\s+> 22 \| +const leftover = amount % people;/,
    );
    expect(stdout.lastIndexOf(SHOW_CURSOR)).toBeGreaterThan(stdout.lastIndexOf(HIDE_CURSOR));
  });

  test.each([
    [{ NO_COLOR: "1" }, COLOUR],
    [{ TERM: "dumb" }, ESC],
  ])("%o keeps the code frames, and drops the rest", async (env, absent) => {
    const { stdout } = await (await setUp()).start(["review"], env);
    expect(stdout).toContain("> 22 |");
    expect(stdout).not.toMatch(absent);
  });

  test("neither the repository nor a model can send it a sequence, and frames hide secrets", async () => {
    const hostile = `${ESC}]0;owned\u0007${ESC}[2J\u009B31m`;
    const path = `src/a${ESC}[2J.js`;
    const secrets = [`ghp_${"a1B2c3".repeat(6)}`, "ACME-4711", "q7Zr2Lp9Xw4Kd8Vn"];
    const code = [`f("${secrets[0]}"); // ${secrets[1]}`, `const password = "${secrets[2]}";`, "wrong(1);"];
    const text = { title: `T${hostile}`, body: `B${hostile}`, suggestion: `S${hostile}`, category: `c${hostile}` };
    const { start } = await setUp({
      files: { [path]: [...code, `// ${hostile}\u202E\rover`, ""].join("\n") },
      reviewer: () => report({ ...till.FINDING, ...text, path, line: 3, quote: "wrong(1);" }),
    });
    const { stdout } = await start(["review"]);
    expect(stripVTControlCharacters(stdout)).toMatch(/> 3 \| wrong\(1\);\s+4 \| \/\/ \uFFFD\]0;owned/);
    for (const absent of [`${ESC}]`, `${ESC}[2J`, "\u009B", "\u0007", "\u202E", "\rover", ...secrets])
      expect(stdout).not.toContain(absent);
  });

  test("the gate's signs are in colour", async () => {
    const { start } = await setUp();
    expect((await start(["gate"])).stdout).toContain(`${ESC}[33m…${ESC}[39m No check of`);
  });

  test("Ctrl-C gives the cursor back, says what was spent, and leaves no worktree", async () => {
    const { model, start } = await setUp({ files: {} });
    const TMPDIR = tempDir();
    const child = start(["run", till.ISSUE.title, "--no-sandbox"], { TMPDIR });
    model.script.builder = () => new Promise(() => child.stdin.write("\u0003"));
    const { stdout, exitCode } = await child;
    expect([exitCode, stdout]).toEqual([130, expect.stringMatching(/Stopped after \d+ requests?, /)]);
    expect(stdout.lastIndexOf(SHOW_CURSOR)).toBeGreaterThan(stdout.lastIndexOf(HIDE_CURSOR));
    await emptied(TMPDIR);
  });
});

test("a pipe gets plain text, even where colour is forced", async () => {
  const { repo, model } = await setUp();
  const { stdout, stderr } = await repo.pullproof(["review"], { ...model.env, FORCE_COLOR: "1" });
  expect(stdout).toMatch(/^src\/money\.js:22 A refund/);
  expect(stdout + stderr).not.toContain(ESC);
});

test("with nothing to review, the hint's command reviews the last commit", async () => {
  const repo = createRepo();
  expect((await repo.pullproof(["review"])).stderr).toMatch(/mean one of these\?\n {2}Another branch/);
  repo.commit({ "a.txt": "a\n" });
  const { stderr } = await repo.pullproof(["review"]);
  const [, base] = /last commit: +pullproof review --base '?([^'\n]+)/.exec(stderr);
  expect((await repo.pullproof(["review", "--base", base, "--no-models"])).stdout).toContain("1 file");
});

test("every command's help has examples, which use only its own flags", async () => {
  const { stdout } = await pullproof(["--help"]);
  const commands = [...stdout.split("Commands:")[1].matchAll(/^ {2}(?!help|pullproof)([a-z]+)/gm)].map(
    ([, name]) => name,
  );
  expect(commands).toContain("review");
  for (const command of commands) {
    const [usage, examples = ""] = (await pullproof([command, "--help"])).stdout.split("Examples:");
    expect(examples, command).toContain(`pullproof ${command}`);
    for (const [flag] of examples.replace(/".*?"/g, "").matchAll(/(?<=^ {2}pullproof .*) --[\w-]+/gm))
      expect(usage).toContain(flag);
  }
});
