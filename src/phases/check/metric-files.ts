import { posix } from "node:path";
import type { Step } from "../../core/commands-config.ts";
import type { ChangedFile } from "../../core/diff.ts";
import type { Metric } from "../../core/metrics-config.ts";
import { belongsToTests, isManifest, isPolicy, isSource, matcher } from "../../core/paths.ts";
import type { Repo } from "../../repo/git.ts";
import { afterCd, commandsRunBy, makeTargets } from "../../repo/scripts.ts";
import { commitFiles, type Tree } from "../../repo/tree.ts";
import { baseSettings } from "./base-settings.ts";

export const isBenchmark = matcher([
  "{bench,benches,benchmark,benchmarks}{,.*}",
  "*[._-]bench{,mark}.*",
  "bench{,mark}[_-]*",
]);
const isCode = matcher([
  "*.{js,jsx,ts,tsx,cjs,mjs,cts,mts,vue,svelte,py,go,rs,rb,java,kt,c,cc,cpp,h,hpp,cs,php,swift}",
]);
/** The neighbours of a script in one of these are its helpers. Elsewhere they may be the code under measurement. */
const TOOLING = /(^|\/)(scripts?|tools?|perf|evals?|hack|ci)$/;
const RUNS_TESTS = /\b(test|pytest|unittest|vitest|jest|mocha|rspec)\b/;

/** `changed` is from `base` to `head`. */
export interface Candidate {
  repo: Repo;
  base: string;
  head: string;
  changed: ChangedFile[];
}

interface MetricFiles {
  isLocked(path: string): boolean;
  /** Those that exist, less the tests and settings, which go without saying. */
  locked: string[];
  /** The files that the command names. */
  scripts: string[];
  /** The code that those name in turn, which is probably what they measure. */
  subjects: string[];
}

/** The files that make the metric: what its command names on the base, and the data and helpers that those name. */
export async function metricFiles(repo: Repo, base: string, metric: Metric): Promise<MetricFiles> {
  const tree = commitFiles(repo, base);
  const files = new Set(await tree.list());
  const folders = new Set([...files].flatMap(foldersOf));
  const namedIn = (text: string, ...dirs: string[]) =>
    [...new Set(wordsOf(text))]
      .flatMap((word) => dirs.map((dir) => posix.join(dir, word).replace(/\/$/, "")))
      .filter((path) => files.has(path) || (folders.has(path) && !dirs.includes(path)));

  const { command, dir } = afterCd(metric);
  const commands = await spelledOut({ command, dir }, tree);
  // A set visits what is added to it on the way.
  const reached = new Set(namedIn(commands, dir));
  const scripts = [...reached].filter((path) => files.has(path));
  const [dataFolders, subjects] = [new Set<string>(), new Set<string>()];
  for (const path of reached) {
    const text = files.has(path) ? ((await tree.read(path)) ?? "") : "";
    const isShell = /\.(ba|z)?sh$/.test(path) || /^#!.*sh\b/.test(text);
    if (!isShell && !isCode(path) && !text.startsWith("#!")) continue;
    const folder = posix.dirname(path);
    if (TOOLING.test(folder)) reached.add(folder);
    const said = isShell
      ? await spelledOut({ command: text, dir }, tree)
      : (text.match(/(["'`])[^"'`\n]*\1/g) ?? []).join(" ");
    for (const named of namedIn(said, folder, dir)) {
      if (folders.has(named)) dataFolders.add(named);
      else if (isShell || !isCode(named) || isBenchmark(named) || TOOLING.test(posix.dirname(named)))
        reached.add(named);
      else subjects.add(named);
    }
  }

  const isFound = (path: string) =>
    isBenchmark(path) ||
    (RUNS_TESTS.test(commands) && belongsToTests(path)) ||
    [path, ...foldersOf(path)].some((each) => reached.has(each)) ||
    (!isCode(path) && !isManifest(path) && foldersOf(path).some((each) => dataFolders.has(each)));
  const [ifFound, ifNot] = [matcher(["*", ...metric.protect]), matcher(metric.protect)];
  const isLocked = (path: string) => isPolicy(path) || (isFound(path) ? ifFound : ifNot)(path);
  return {
    isLocked,
    locked: [...files].filter((path) => isSource(path) && isLocked(path)),
    scripts,
    subjects: [...subjects].filter((path) => !isLocked(path)),
  };
}

/** The paths in which a change alters the metric, or the package scripts and settings that its command depends on. */
export async function editsToMetric({ repo, changed, ...commits }: Candidate, metric: Metric): Promise<string[]> {
  const { isLocked } = await metricFiles(repo, commits.base, metric);
  const stillProtected = matcher(["*", ...metric.protect]);
  const settings = [...(await baseSettings(repo, commits, changed, [])).keys()].filter(
    (path) => isManifest(path) || stillProtected(path),
  );
  return [...new Set([...changed.flatMap(({ path, oldPath }) => [path, oldPath]).filter(isLocked), ...settings])];
}

/** A command with the package scripts and Makefile recipes that it starts, and Python's modules as their paths. */
async function spelledOut(step: Step, tree: Tree): Promise<string> {
  const commands = [...(await commandsRunBy(step, tree))].join("\n");
  const words = wordsOf(commands);
  const targets = await makeTargets({ ...step, command: commands }, tree);
  const recipes = targets.filter(({ name }) => words.includes(name)).map(({ recipe }) => recipe);
  return [commands, ...recipes].join("\n").replace(/ -m +([\w.]+)/g, (_, name) => ` ${name.replaceAll(".", "/")}.py`);
}

/** A quoted name may hold spaces, and a glob stands for its folder. */
function wordsOf(text: string): string[] {
  const quoted = [...text.matchAll(/(["'])([^"'\n]+)\1/g)].map(([, , inside = ""]) => inside);
  return [...quoted, ...text.split(/[\s"'`;&|<>()=,@]+/)].map((word) => word.replace(/[^/]*[*?${].*/, ""));
}

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
