import { expect, test } from "vitest";
import { grounder } from "../../src/phases/review/ground.ts";
import { usableSuggestion } from "../../src/phases/review/suggestion.ts";
import { readChange } from "../../src/repo/change.ts";
import { commitFiles } from "../../src/repo/tree.ts";
import { createRepo } from "../support/repo.ts";
import { claim } from "./support.ts";

const GAP = Array.from({ length: 30 }, (_, line) => `step(${line});\n`).join("");
const HUGE = `${"x ".repeat(500)}\n`.repeat(4100);
const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;

test.each([
  [
    "a removed line that also stands elsewhere",
    `free();\n${GAP}free();\nend();\n`,
    `free();\n${GAP}end();\n`,
    "free();",
    32,
    null,
  ],
  ["an added line that also stands higher up", `free();\n${GAP}`, `free();\n${GAP}free();\n`, "free();", 32, "fix();"],
  ["a whole line that is part of another", "", "discount++;\ncount++;\n", "count++;", 2, "fix();"],
  ["both sides of the diff", "a();\nold();\n", "a();\nnew();\n", "-old();\n+new();", 2, null],
  ["a removed line with a secret", `a();\nuse("${TOKEN}");\n`, "a();\n", 'use("[masked secret]");', 1, null],
  ["a line of a file too large to read", HUGE, `${HUGE}free();\n`, "free();", 4101, "fix();"],
])("a quote of %s is placed", async (_name, before, after, quote, line, suggestion) => {
  const repo = createRepo({ "a.js": before });
  const head = repo.commit({ "a.js": after });
  const ground = grounder(await readChange(repo, repo.base, head), commitFiles(repo, head));
  expect(await ground(claim("a.js", quote, { suggestion: "fix();" }), "")).toMatchObject({ line, suggestion });
});

test.each([
  ["return y", "    return y"],
  ["if x:\n    return 0\n\nreturn y", "    if x:\n        return 0\n\n    return y"],
  ["if x:\n    return 0", "    if x:\n        return 0"],
  ["if x:\n        return 0\n    return y", "    if x:\n        return 0\n    return y"],
  ["\n  return y\n", "  return y"],
  ["```py\nreturn y\n```", null],
  ["-    return x\n+    return y", null],
  ["return 'caf\uFFFD'", null],
])("the suggestion %j is offered as %j", (suggestion, offered) => {
  expect(usableSuggestion(claim("a.py", "    return x", { suggestion }), "    return x")).toBe(offered);
});
