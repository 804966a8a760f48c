import { posix } from "node:path";
import type { Config } from "../../core/config.ts";
import type { ChangedFile } from "../../core/diff.ts";
import { matcher } from "../../core/paths.ts";
import { clip } from "../../core/text.ts";
import { traitsOf } from "../../core/traits.ts";
import { mask } from "../../repo/secrets.ts";
import type { Tree } from "../../repo/tree.ts";
import { GUIDANCE_FILES } from "../prompt.ts";

const MAX_CHARACTERS = 8000;

/** The maintainers' instructions that bear on each file, from the general to the particular. */
export async function readInstructions(
  files: ChangedFile[],
  base: Tree,
  config: Config,
): Promise<Map<string, string[]>> {
  const wanted = files.map((file) => {
    const names = traitsOf(file).includes("frontend") ? [...GUIDANCE_FILES, "DESIGN.md"] : GUIDANCE_FILES;
    return foldersAbove(file.path).flatMap((folder) => names.map((name) => posix.join(folder, name)));
  });
  const texts = await base.readMany([...new Set(wanted.flat())]);
  const seen = new Set<string>();
  const rendered = new Map<string, string>();
  for (const [name, text] of texts) {
    // CLAUDE.md is often a copy of AGENTS.md, or only points to it.
    const identity = `${posix.dirname(name)} ${text}`;
    if (!seen.has(identity) && !/^@?AGENTS\.md$/.test(text.trim()))
      rendered.set(name, `From ${name}:\n${clip(await mask(text.trim()), MAX_CHARACTERS)}`);
    seen.add(identity);
  }
  const byPath = Object.entries(config.review.paths)
    .sort(([a], [b]) => depthOf(a) - depthOf(b))
    .map(([pattern, text]) => ({
      matches: matcher([pattern]),
      text: `For ${pattern}: ${text}`,
    }));
  return new Map(
    files.map(({ path }, index) => [
      path,
      [
        ...(wanted[index] ?? []).flatMap((name) => rendered.get(name) ?? []),
        ...byPath.filter(({ matches }) => matches(path)).map(({ text }) => text),
      ],
    ]),
  );
}

const depthOf = (pattern: string) => pattern.split("/").filter(Boolean).length;

function foldersAbove(path: string): string[] {
  return path.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));
}
