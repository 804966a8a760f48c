import { belongsToTests } from "../../core/paths.ts";
import { notTried, type Proof, type ProvedTest } from "../../core/proof.ts";
import { failedCommands } from "../../core/record.ts";
import { type ChangedTest, failsInNewTest, namesTest, standingOf, type Trial } from "../../core/standing.ts";
import type { TestChange } from "../../core/test-change.ts";
import { clip, count, listSome } from "../../core/text.ts";
import { readChange } from "../../repo/change.ts";
import type { Repo } from "../../repo/git.ts";
import { type Overlay, overlay } from "../../repo/overlay.ts";
import { mask } from "../../repo/secrets.ts";
import { readTestChanges, sidesOf } from "../../repo/test-changes.ts";
import type { Workspace } from "../../repo/workspace.ts";
import type { CheckRun } from "./run-checks.ts";
import { asTrial, runTrial, testRuns } from "./run-trial.ts";
import { planTrials } from "./trials.ts";

interface Passing {
  repo: Repo;
  base: string;
  head: string;
  /** What `runChecks` gave on `head`. */
  runs: CheckRun[];
  log(line: string): void;
  /** Leaves out the run on emptied functions. For advice, never for evidence. */
  quick?: boolean;
}

/**
 * Finds out whether the change's tests fail without its code, in one to three more runs of the test commands.
 * It drops the worktree's uncommitted edits, and may leave it at one of the versions that it tried.
 */
export async function proveTests(
  workspace: Workspace,
  { repo, base, head, runs, log, quick }: Passing,
): Promise<Proof> {
  if (failedCommands(runs).length > 0) return notTried("The checks must pass first.");
  const trees = sidesOf(repo, base, head);
  const changed = await readChange(repo, base, head);
  const trials = await planTrials(changed, base, trees);
  if (trials.oldCode.size === 0)
    return { state: "nothing to test", reason: "The change touches only docs, tests or settings.", tests: [] };
  const tests = changedTests(await readTestChanges(changed, trees));
  if (tests.length === 0)
    return unproved("Code changed and no test did. The old tests pass, which cannot show that it is a pure refactor.");

  if (testRuns(workspace, runs).length === 0) return unproved("No blocking check is of the kind test.");
  const flaky = tests.filter((test) => runs.some((run) => run.flaky && namesTest(run.failedTests ?? [], test)));
  if (flaky.length > 0) return unproved(`${await titles(flaky)} passed only on a retry, so a failure shows nothing.`);

  const tryOn = async (what: string, files: Overlay): Promise<Trial> => {
    log(`proof: ${what}`);
    return runTrial(workspace, await overlay(repo, head, files));
  };
  const onHead = asTrial(testRuns(workspace, runs));
  const observedOnBase = await tryOn("the change's tests on the base's code", trials.oldCode);
  const oldCode = withNewModules(
    observedOnBase,
    tests.filter((test) => namesTest(onHead.passed, test)),
  );
  const needsControl = oldCode.red && !failsInNewTest(oldCode, tests);
  const untouched = needsControl ? await tryOn("the base's own tests", trials.untouched) : undefined;
  const addsNames = !trials.onlyEditsBodies;
  const needsEmptying = !quick && oldCode.red && addsNames && trials.emptied.size > 0;
  const emptied = needsEmptying ? await tryOn("the changed functions, emptied", trials.emptied) : undefined;
  const seen = { head: onHead, oldCode, untouched, emptied, addsNames };
  const judged = await Promise.all(
    tests.map(async (test) => ({
      path: test.path,
      name: clip(await mask(test.name), 200),
      standing: standingOf(test, tests, seen),
    })),
  );
  return conclude(judged);
}

/**
 * Where only data or helpers changed, those files stand for the tests that use them.
 * A new row in an old table is asserted on by the old code around it, and as an edit it gets a person's eye.
 */
function changedTests(changes: TestChange[]): ChangedTest[] {
  const present = changes.filter(({ file }) => file.status !== "deleted");
  const named = present.some(({ tests }) => tests.length > 0);
  return present.flatMap(({ file, tests, edited }) =>
    (named ? tests : [{ name: "", isNew: false, asserts: edited }]).map((test) => ({
      ...test,
      path: file.path,
      inNewFile: file.status === "added",
    })),
  );
}

/** Tests inside a new source file cannot be taken to the base, where their module does not exist. */
function withNewModules(trial: Trial, tests: ChangedTest[]): Trial {
  const missing = tests.filter(({ path, inNewFile }) => inNewFile && !belongsToTests(path)).map(({ path }) => path);
  return missing.length > 0 ? { ...trial, red: true, failed: [...trial.failed, ...missing] } : trial;
}

const unproved = (reason: string, tests: ProvedTest[] = []): Proof => ({ state: "unproved", reason, tests });

const label = ({ path, name }: Pick<ProvedTest, "path" | "name">) => (name ? `"${name}"` : path);
const titles = (tests: ChangedTest[]) => mask(listSome(tests.map(label), 3));

function conclude(tests: ProvedTest[]): Proof {
  const having = (...standings: ProvedTest["standing"][]) => tests.filter((test) => standings.includes(test.standing));
  const list = (some: ProvedTest[]) => listSome(some.map(label), 3);
  const [proved, notRun, hollow] = [having("proved", "with its file"), having("did not run"), having("cannot fail")];
  if (notRun.length > 0) return unproved(`The run on the head ended without a pass for ${list(notRun)}.`, tests);
  if (proved.length > 0) {
    const files = listSome([...new Set(proved.map(({ path }) => path))], 3);
    const reason = `${count(proved.length, "test")} in ${files} failed on the base and passed on the head.`;
    return { state: "proved", reason, tests };
  }
  if (hollow.length > 0)
    return unproved(
      `A test that cannot fail proves nothing: ${list(hollow)} checks no result of the changed code.`,
      tests,
    );
  if (having("unknown").length > 0)
    return unproved(
      "No new test is shown to fail on the base and to run on the head. The base may be red anyway.",
      tests,
    );
  return unproved("The change's tests pass on the base too, so they do not show what it changes.", tests);
}
