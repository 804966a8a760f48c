import { hasAssertion } from "../core/assertions.ts";
import { type ChangedFile, linesOf } from "../core/diff.ts";
import { belongsToTests } from "../core/paths.ts";
import type { TestChange } from "../core/test-change.ts";
import { isComment } from "../core/traits.ts";
import type { Repo } from "./git.ts";
import { readTestFile, splitInlineTests, type TestFile } from "./test-cases.ts";
import { commitFiles, type Tree } from "./tree.ts";

export type Sides = Record<"base" | "head", Tree>;

export function sidesOf(repo: Repo, base: string, head: string): Sides {
  return { base: commitFiles(repo, base), head: commitFiles(repo, head) };
}

/**
 * One entry for each changed file whose tests, or whose data for tests, differ. Without `named` it parses only where
 * the diff leaves a doubt, which is enough to tell whether tests were edited and whether any were added.
 */
export async function readTestChanges(
  changed: ChangedFile[],
  trees: Sides,
  { named = true } = {},
): Promise<TestChange[]> {
  const files = changed.filter(({ path, oldPath }) =>
    [path, oldPath].some((name) => belongsToTests(name) || name.endsWith(".rs")),
  );
  const [before, after] = await Promise.all([
    trees.base.readMany(files.map(({ oldPath }) => oldPath)),
    trees.head.readMany(files.map(({ path }) => path)),
  ]);
  const testsIn = async (path: string, text = "") =>
    belongsToTests(path) ? text : (await splitInlineTests(path, text)).tests;
  const changes: TestChange[] = [];
  for (const file of files) {
    const [old, current] = [
      await testsIn(file.oldPath, before.get(file.oldPath)),
      await testsIn(file.path, after.get(file.path)),
    ];
    const isInline = !belongsToTests(file.path) && !belongsToTests(file.oldPath);
    if (isInline && old === current) continue;
    const isSettled =
      file.status === "added" ? changes.some(({ tests }) => tests.some(({ asserts }) => asserts)) : losesWords(file);
    const { tests, isIntact } = !named && !isInline && isSettled ? byDiff(file) : await compare(file, old, current);
    const hadTests = isInline ? old !== "" : file.status !== "added";
    changes.push({ file, tests, edited: hadTests && !(isIntact && file.status === "modified" && !file.modeChange) });
  }
  return changes;
}

/** Whether some of the old code is gone, and not only moved or laid out anew. */
function losesWords(file: ChangedFile): boolean {
  const wordsOf = (sign: "+" | "-") =>
    linesOf(file, sign).flatMap(({ text }) => (isComment(text) ? [] : (text.match(/\w+/g) ?? [])));
  const kept = new Set(wordsOf("+"));
  return wordsOf("-").some((word) => !kept.has(word));
}

function byDiff(file: ChangedFile) {
  const asserts = hasAssertion(linesOf(file, "+").reduce((text, line) => `${text}\n${line.text}`, ""));
  return { tests: asserts ? [{ name: "", isNew: file.status === "added", asserts }] : [], isIntact: false };
}

async function compare(file: ChangedFile, old: string, current: string) {
  const before = await readTestFile(file.oldPath, old, current);
  const after = await readTestFile(file.path, current, old, before);
  if (!before || !after || file.opaque) return byDiff(file);
  const unchanged = new Set(before.cases.map(({ text }) => text));
  const keepsImports = before.imports.every((words) =>
    after.imports.some((others) => words.every((word) => others.includes(word))),
  );
  const rebinds = ({ bound }: TestFile) => bound.length - new Set(bound).size;
  return {
    tests: after.cases
      .filter(({ text }) => !unchanged.has(text))
      .map(({ name, asserts }) => ({ name, asserts, isNew: !before.titles.has(name) })),
    isIntact: old !== "" && keepsImports && rebinds(after) <= rebinds(before) && before.tokens === after.tokens,
  };
}
