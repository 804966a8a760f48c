import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Check } from "../../core/commands-config.ts";
import { type ChangedFile, linesOf } from "../../core/diff.ts";
import { isCheckSetting, isManifest, isPackageManagerSetting, isTest } from "../../core/paths.ts";
import type { Repo } from "../../repo/git.ts";
import type { Overlay } from "../../repo/overlay.ts";
import { commandsRunBy, filesStartedBy, packageAsWritten } from "../../repo/scripts.ts";
import { type Sides, sidesOf } from "../../repo/test-changes.ts";
import type { Tree } from "../../repo/tree.ts";

const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "c8", "nyc", "eslintConfig", "wireit", "nx", "config"];
const RUNNER_SECTION = /^\[+(tool[.:])?(pytest|coverage|ruff|mypy|pyright|flake8|tox|poe|hatch\.envs|pdm\.scripts)\b/;
/** Manifests that are programs, or nearly, cannot be taken apart. They go back whole if a changed line bears on tests. */
const BEARS_ON_TESTS = /skip|ignoreFailures|FailureIgnore|exclude|include|enabled|onlyIf|harness|members|tests?\s*=/i;
/** A conftest.py mostly holds fixtures, which new tests need. Its hooks are what can pass over a failure. */
const PYTEST_HOOK = /\bpytest_\w+|collect_ignore|autouse/;
const WHOLE = Symbol("the base's own file");

/** What puts back the base's word on how the checks run, and leaves the change's code, tests and dependencies. */
export async function baseSettings(
  repo: Repo,
  { base, head }: { base: string; head: string },
  changed: ChangedFile[],
  checks: Check[],
): Promise<Overlay> {
  const trees = sidesOf(repo, base, head);
  const scripts = await scriptsRunBy(checks, trees.base);
  const restored: Overlay = new Map();
  for (const file of changed) {
    for (const path of new Set([file.path, file.oldPath])) {
      const text = await restoredText(path, file, trees, scripts);
      if (text) restored.set(path, text === WHOLE ? { from: base } : { text });
    }
  }
  const nested = [...restored.keys()].filter((path) => path.includes("/") && !isPackageManagerSetting(path));
  const existing = nested.length > 0 ? await trees.base.list() : [];
  for (const path of nested) {
    const folder = `${posix.dirname(path)}/`;
    // A new package has no settings on the base to go back to.
    if (!existing.some((old) => old.startsWith(folder))) restored.delete(path);
  }
  return restored;
}

/** Undefined if the file stays as the change has it. */
async function restoredText(path: string, file: ChangedFile, trees: Sides, scripts: Set<string>) {
  const name = posix.basename(path);
  const merge =
    name === "package.json" ? withBaseScripts : /^(pyproject\.toml|setup\.cfg)$/.test(name) && withBaseSections;
  if (merge) {
    const current = await trees.head.read(path);
    return current === undefined ? WHOLE : merge((await trees.base.read(path)) ?? "", current);
  }
  const touches = (pattern: RegExp) =>
    [...linesOf(file, "+"), ...linesOf(file, "-")].some(({ text }) => pattern.test(text));
  const isSetting =
    name === "conftest.py" ? touches(PYTEST_HOOK) : isCheckSetting(path) || isPackageManagerSetting(path);
  return isSetting || scripts.has(path) || (isManifest(path) && touches(BEARS_ON_TESTS)) ? WHOLE : undefined;
}

/** Undefined if there is nothing to put back. A new script stays, unless it would run along with an old one. */
function withBaseScripts(old: string, current: string): string | undefined {
  const [before, after] = [packageAsWritten(old), packageAsWritten(current)];
  const added = Object.entries(after.scripts ?? {}).filter(
    ([name]) => !(name.replace(/^(pre|post)/, "") in (before.scripts ?? {})),
  );
  const scripts = { ...Object.fromEntries(added), ...before.scripts };
  const isSame =
    isDeepStrictEqual(scripts, after.scripts ?? {}) &&
    RUNNER_KEYS.every((key) => isDeepStrictEqual(before[key], after[key]));
  const merged = { ...after, scripts, ...Object.fromEntries(RUNNER_KEYS.map((key) => [key, before[key]])) };
  return isSame ? undefined : `${JSON.stringify(merged, null, /^[ \t]+/m.exec(current)?.[0])}\n`;
}

function withBaseSections(old: string, current: string): string | undefined {
  const sections = (text: string, ofRunners: boolean) =>
    text
      .split(/^(?=\[)/m)
      .filter((section) => RUNNER_SECTION.test(section) === ofRunners)
      .map((section) => section.trim())
      .join("\n\n");
  if (sections(old, true) === sections(current, true)) return undefined;
  return `${sections(current, false)}\n\n${sections(old, true)}\n`;
}

/** The files that the checks start, directly or from a package's scripts. */
async function scriptsRunBy(checks: Check[], base: Tree): Promise<Set<string>> {
  const paths = new Set<string>();
  for (const check of checks)
    for (const text of await commandsRunBy(check, base))
      for (const file of filesStartedBy(text))
        if (!isTest(file) || /\.sh$|(^|\/)run[^/]*$/.test(file)) paths.add(posix.join(check.dir, file));
  return paths;
}
