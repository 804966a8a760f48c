import { posix } from "node:path";
import { z } from "zod";
import type { Step } from "../core/commands-config.ts";
import { parseJson } from "../core/json.ts";
import type { Tree } from "./tree.ts";

const RUNS_A_FILE =
  /(?:^|[;&|\n])[ \t]*(?:\w+=\S*\s+)*(?:(?:sh|bash|node|tsx|bun|python3?|ruby)\s+(?:-\S+\s+)*)?([\w./-]+)/g;

/** A script may be any value, as in `"//": ["a comment"]`, and that must not hide the others. */
const packageSchema = z.looseObject({ scripts: z.record(z.string(), z.unknown()).optional().catch(undefined) });

/** Every key is kept as it is, so that the result can be written back. */
export function packageAsWritten(text: string | undefined): z.infer<typeof packageSchema> {
  return parseJson(packageSchema, text) ?? {};
}

export const wordsIn = (text: string) => text.split(/[\s;&|"']+/);

/** A command, and the package's scripts that it starts. Without `namesIn`, any word may name one. */
export async function commandsRunBy({ command, dir }: Step, tree: Tree, namesIn = wordsIn): Promise<Set<string>> {
  const { scripts = {} } = packageAsWritten(await tree.read(posix.join(dir, "package.json")));
  // A set visits what is added to it on the way, so scripts that call scripts are followed.
  const commands = new Set([command]);
  for (const text of commands)
    for (const word of namesIn(text))
      for (const script of [scripts[word], scripts[`pre${word}`], scripts[`post${word}`]])
        if (typeof script === "string") commands.add(script);
  return commands;
}

/** The words that may be a file that `text` starts: `./ci.sh`, `node tools/run-tests.js`. */
export function filesStartedBy(text: string): string[] {
  return Array.from(text.matchAll(RUNS_A_FILE), ([, file = ""]) => file);
}

/** The targets of the folder's Makefile, if the command runs `make`. */
export async function makeTargets({ command, dir }: Step, tree: Tree) {
  const makefile = /\bmake\b/.test(command) ? await tree.read(posix.join(dir, "Makefile")) : undefined;
  return Array.from(
    (makefile ?? "").matchAll(/^([\w-]+):(.*)((?:\r?\n\t.*)*)/gm),
    ([, name = "", needs = "", recipe = ""]) => ({ name, needs, recipe }),
  );
}

/** `cd web && x` as `x` in the folder `web`. */
export function afterCd(step: Step): Step {
  const [, into = ".", command = ""] = /^(?:cd +([\w./-]+) *(?:&&|;))?(.*)/s.exec(step.command) ?? [];
  return { command, dir: posix.join(step.dir, into) };
}
