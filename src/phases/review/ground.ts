import { type ChangedFile, linesOf, withinOneHunk } from "../../core/diff.ts";
import { type Finding, findingId } from "../../core/finding.ts";
import type { Claim } from "../../core/note.ts";
import { clip, oneLine } from "../../core/text.ts";
import { MASK, mask } from "../../repo/secrets.ts";
import type { Tree } from "../../repo/tree.ts";

interface Line {
  line: number;
  text: string;
}

/** Gives a function that finds where a claim's quote stands. A claim that quotes nothing real gives no finding. */
export function grounder(
  files: ChangedFile[],
  head: Tree,
): (claim: Claim, source: string) => Promise<Finding | undefined> {
  const changed = new Map(files.map((file) => [file.path, file]));
  const texts = new Map<string, Promise<string>>();
  return async (claim, source) => {
    const path = claim.path.replace(/^\.?\//, "");
    // Masked, because that is how the reviewer saw it.
    const text = texts.get(path) ?? head.read(path).then((content) => mask(content ?? ""));
    texts.set(path, text);
    return ground({ ...claim, path }, source, changed.get(path), await text);
  };
}

function ground(claim: Claim, source: string, file: ChangedFile | undefined, content: string): Finding | undefined {
  const { path } = claim;
  const current = content.split(/\r?\n/).map((text, index) => ({ text, line: index + 1 }));
  const changedLines = new Set(file ? linesOf(file, "+").map(({ line }) => line) : []);
  const distance = (found: Line[]) =>
    (found.some(({ line }) => changedLines.has(line)) ? 0 : 10) + Math.abs((found[0]?.line ?? 0) - (claim.line ?? 0));
  const nearest = (lines: Line[]) => occurrences(claim.quote, lines).sort((a, b) => distance(a) - distance(b))[0];

  const inHead = nearest(current);
  const found =
    inHead ?? (file && nearest(file.hunks.flatMap((hunk) => hunk.lines.filter(({ sign }) => sign !== "+"))));
  const [first, last] = [found?.[0], found?.at(-1)];
  if (!found || !first || !last) return undefined;
  // Removed code is anchored to the line that stands in its place, which may lie past the file's end.
  const lastLine = Math.max(1, current.length - (current.at(-1)?.text === "" ? 1 : 0));
  const line = Math.min(first.line, lastLine);
  const endLine = inHead ? last.line : line;
  const code = found.map(({ text }) => text).join("\n");
  const category = clip(claim.category.toLowerCase().replace(/[^a-z0-9]+/g, "-"), 40) || "logic";
  return {
    id: findingId(path, category, code),
    category,
    severity: claim.severity,
    standing: "unverified",
    blocking: false,
    path,
    line,
    endLine,
    inline: file !== undefined && withinOneHunk(file, line, endLine),
    title: clip(oneLine(claim.title), 200) || category,
    body: clip(claim.body.trim(), 2000),
    suggestion: inHead ? usableSuggestion(claim, code) : null,
    sources: [source],
  };
}

/** Ignores spacing and blank lines. Models also copy diff signs or line numbers, so those are tried without. */
function occurrences(quote: string, lines: Line[]): Line[][] {
  const filled = lines.map((line) => ({ ...line, bare: oneLine(line.text) })).filter(({ bare }) => bare);
  for (const text of [quote, quote.replace(/^([+-]|\d+[ :])/gm, "")]) {
    const wanted = text.split("\n").map(oneLine).filter(Boolean);
    const matches = filled.flatMap((_, start) =>
      wanted.length > 0 && wanted.every((part, offset) => filled[start + offset]?.bare.includes(part))
        ? [filled.slice(start, start + wanted.length)]
        : [],
    );
    if (matches.length > 0) return matches;
  }
  return [];
}

/** A suggestion replaces whole lines, so one written for part of a line would destroy the rest of it. */
function usableSuggestion({ suggestion, quote }: Claim, code: string): string | null {
  if (!suggestion?.trim() || suggestion.includes(MASK) || suggestion.length > 4000) return null;
  if (oneLine(quote) !== oneLine(code) || oneLine(suggestion) === oneLine(code)) return null;
  const lostIndent = /^\s/.test(quote) || /^\s/.test(suggestion) ? "" : /^\s*/.exec(code)?.[0];
  return `${lostIndent}${suggestion.trimEnd()}`;
}
