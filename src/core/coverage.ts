import { posix } from "node:path";
import { type ChangedFile, linesOf } from "./diff.ts";
import { isSource } from "./paths.ts";
import { count, listSome } from "./text.ts";
import { isComment } from "./traits.ts";

export interface Coverage {
  covered: number;
  /** As `path:line`. */
  missed: string[];
}

/** Of the source lines that the change adds under `dir`. `hits` is by file and line. */
export function changedCoverage(changed: ChangedFile[], hits: Map<string, Map<number, number>>, dir: string): Coverage {
  const measured = new Set([...hits.keys()].map((path) => posix.extname(path)));
  // A command may have seen the worktree at another place. Of two paths that end alike, the shorter is the file's own.
  const elsewhere = [...hits].filter(([path]) => path.startsWith("../")).sort(([a], [b]) => a.length - b.length);
  const lines = changed
    .filter(({ path }) => isSource(path) && (dir === "." || path.startsWith(`${dir}/`)) && !path.endsWith(".d.ts"))
    .filter(({ path }) => measured.has(posix.extname(path)))
    .flatMap((file) => {
      const counts = hits.get(file.path) ?? elsewhere.find(([path]) => path.endsWith(`/${file.path}`))?.[1];
      // Many tools leave out a file that no test loads, and none of such a file ran.
      return linesOf(file, "+")
        .filter(({ line, text }) => /\w/.test(text) && !isComment(text) && (counts?.has(line) ?? true))
        .map(({ line }) => ({ place: `${file.path}:${line}`, ran: (counts?.get(line) ?? 0) > 0 }));
    });
  const missed = lines.flatMap(({ place, ran }) => (ran ? [] : place));
  return { covered: lines.length - missed.length, missed };
}

export function shortfall({ covered, missed }: Coverage, percent: number): string | undefined {
  const total = covered + missed.length;
  if (covered * 100 >= percent * total) return undefined;
  return `its tests ran ${covered} of ${count(total, "changed line")}, and ${percent}% must run. Not run: ${listSome(missed, 20)}`;
}
