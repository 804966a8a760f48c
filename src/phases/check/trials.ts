import { countBefore } from "../../core/collections.ts";
import { type ChangedFile, linesOf } from "../../core/diff.ts";
import { belongsToTests, isSource } from "../../core/paths.ts";
import { isComment } from "../../core/traits.ts";
import { routinesIn, withEmptied } from "../../repo/emptied.ts";
import type { Overlay } from "../../repo/overlay.ts";
import { splitInlineTests } from "../../repo/test-cases.ts";
import type { Sides } from "../../repo/test-changes.ts";

/** The versions of the head that its tests are tried on. Each keeps the head's dependencies. */
export interface Trials {
  /** The base's code under the head's tests. Empty if the change has no code. */
  oldCode: Overlay;
  /** The base's code under the base's tests. */
  untouched: Overlay;
  /** The head, with each function that the change adds or edits made to return nothing. */
  emptied: Overlay;
  /** Whether the change only edits the insides of functions, so that no test can fail for a name that is missing. */
  onlyEditsBodies: boolean;
}

export async function planTrials(changed: ChangedFile[], base: string, trees: Sides): Promise<Trials> {
  const trials: Trials = { oldCode: new Map(), untouched: new Map(), emptied: new Map(), onlyEditsBodies: true };
  const paths = [...new Set(changed.flatMap(({ path, oldPath }) => [path, oldPath]))];
  const sources = paths.filter(isSource);
  const [before, after] = await Promise.all([trees.base.readMany(sources), trees.head.readMany(sources)]);
  for (const path of paths.filter((path) => isSource(path) || belongsToTests(path)))
    trials.untouched.set(path, { from: base });

  const byPath = new Map(changed.map((file) => [file.path, file]));
  for (const path of sources) {
    const [oldText, text = ""] = [before.get(path), after.get(path)];
    const [old, current] = [await splitInlineTests(path, oldText ?? ""), await splitInlineTests(path, text)];
    if (current.tests && old.code.trim() === current.code.trim()) continue;
    trials.oldCode.set(
      path,
      oldText !== undefined && current.tests ? { text: `${old.code}\n${current.tests}` } : { from: base },
    );

    const file = byPath.get(path);
    if (!file) continue;
    const lines = text.split("\n");
    const routines = ((await routinesIn(path, text)) ?? []).filter(
      ({ line }) => !isInlineTest(lines[line - 1], current),
    );
    const oldNames = new Set((await routinesIn(path, old.code))?.map(({ name }) => name));
    const holding = (number: number) => {
      const next = routines[countBefore(routines, ({ endLine }) => endLine < number)];
      return next && next.line <= number ? next : undefined;
    };
    const added = linesOf(file, "+").filter(
      ({ text }) => /\w/.test(text) && !isComment(text) && !isInlineTest(text, current),
    );
    const touched = new Set([...added, ...linesOf(file, "-")].map(({ line }) => holding(line)));
    const toEmpty = routines.filter((routine) => touched.has(routine));
    if (toEmpty.length > 0) trials.emptied.set(path, { text: withEmptied(text, toEmpty) });
    // A function's first line is its signature, and an old one fails a new call as a missing name would.
    trials.onlyEditsBodies &&= added.every(({ line }) => {
      const routine = holding(line);
      return routine && line > routine.line && oldNames.has(routine.name);
    });
  }
  return trials;
}

function isInlineTest(line = "", { code, tests }: { code: string; tests: string }): boolean {
  return tests.includes(line) && !code.includes(line);
}
