import { posix } from "node:path";
import type { ProvedTest } from "./proof.ts";
import type { TestResults } from "./test-output.ts";

export interface ChangedTest {
  path: string;
  name: string;
  isNew: boolean;
  inNewFile: boolean;
  asserts: boolean;
}

/** How the test commands ended on one version of the code. */
export interface Trial extends TestResults {
  red: boolean;
}

export interface Observed {
  head: Trial;
  /** The base's code under the change's tests. */
  oldCode: Trial;
  /** The base as it is. Only needed where the failure on `oldCode` may be an old one. */
  untouched?: Trial;
  emptied?: Trial;
  /** Whether a test could fail on the base just by naming what is not there yet. */
  addsNames: boolean;
}

const PLACEHOLDER = /%[a-z#]|[$#]\{[^}]*\}|\$[\w.]+/i;
const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A name that is worked out as the tests run cannot be looked for in their output. */
const isKnownByName = (name: string) => /[\p{L}\p{N}]/u.test(name.split(PLACEHOLDER).join(""));

/** Runners put the file and the suite before a test's name, and its parameters after. */
export function namesTest(reported: string[], { path, name }: ChangedTest): boolean {
  if (!isKnownByName(name)) return false;
  const parts = name.split(PLACEHOLDER);
  const before = path.endsWith(".rb") ? "[ #]" : "[>›] |::|\\.";
  const pattern = new RegExp(
    `(^|${before})${parts.slice(0, 4).map(literally).join(".*")}${parts.length > 4 ? "" : "($|[[(/]| \\()"}`,
  );
  return reported.some((each) => pattern.test(each.replaceAll("\\#", "#")));
}

/** `its file` is a failure to load or compile. `unclear` is a red run that does not point at this test. */
function outcomeIn(trial: Trial, test: ChangedTest, all: ChangedTest[]): "failed" | "its file" | "passed" | "unclear" {
  if (!trial.red) return "passed";
  if (namesTest(trial.failed, test)) return "failed";
  const loaded = all.some((other) => other.path === test.path && namesTest(trial.failed, other));
  if (loaded || namesTest(trial.passed, test)) return "passed";
  const file = new RegExp(`(^|[\\s/])${literally(posix.basename(test.path))}${test.name ? "( \\[.*\\])?$" : ""}`);
  return trial.failed.some((name) => file.test(name)) ? "its file" : "unclear";
}

/** Whether the run failed in something that the base does not have, so that a red base cannot be the cause. */
export function failsInNewTest(trial: Trial, tests: ChangedTest[]): boolean {
  return tests.some((test) => isOwnFailure(outcomeIn(trial, test, tests), test));
}

function isOwnFailure(outcome: ReturnType<typeof outcomeIn>, { isNew, inNewFile }: ChangedTest): boolean {
  return (outcome === "failed" && isNew) || (outcome === "its file" && inNewFile);
}

export function standingOf(test: ChangedTest, all: ChangedTest[], seen: Observed): ProvedTest["standing"] {
  const { head, oldCode, untouched, emptied, addsNames } = seen;
  const onBase = outcomeIn(oldCode, test, all);
  if (onBase === "passed") return "passes on the base";
  const isNewFailure = untouched && (!untouched.red || (onBase === "failed" && !namesTest(untouched.failed, test)));
  const isOthers = onBase === "unclear" && all.some((other) => outcomeIn(oldCode, other, all) !== "unclear");
  if (isOthers || !(isOwnFailure(onBase, test) || isNewFailure)) return "unknown";

  const whenEmptied = emptied && outcomeIn(emptied, test, all);
  const failedOnlyOthers =
    whenEmptied === "unclear" && isKnownByName(test.name) && !!emptied?.failed.length && emptied.ended;
  if (whenEmptied === "passed" || failedOnlyOthers || (addsNames && !test.asserts)) return "cannot fail";

  // Exit code 0 also comes from a run that was ended before this test could fail.
  const isNamed = onBase === "failed" || whenEmptied === "failed";
  const endedEarly = !head.ended && (oldCode.ended || emptied?.ended);
  const isMissing = isKnownByName(test.name) && head.passed.length > 0 && !namesTest(head.passed, test);
  if (endedEarly || (isNamed && isMissing)) return "did not run";
  return isNamed ? "proved" : isMissing ? "unknown" : "with its file";
}
