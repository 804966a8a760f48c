import type { Claim } from "../../core/note.ts";
import { oneLine } from "../../core/text.ts";
import { MASK } from "../../repo/secrets.ts";

/** A fence or a diff around the fix, or the mark of a byte that was not UTF-8. */
const NOT_CODE = /^\s*```|^-.*\n\+|^\+|\uFFFD/;

/** What can be committed in place of `code`, the whole lines that the claim quotes. */
export function usableSuggestion({ suggestion, quote }: Claim, code: string): string | null {
  if (!suggestion?.trim() || suggestion.length > 4000 || suggestion.includes(MASK) || NOT_CODE.test(suggestion))
    return null;
  // One written for part of a line would destroy the rest of it.
  if (oneLine(quote) !== oneLine(code) || oneLine(suggestion) === oneLine(code)) return null;
  return indented(suggestion.trimEnd().replace(/^(\r?\n)+/, ""), indentOf(code));
}

const indentOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";

/** Models drop the indentation of the first line alone, or of the whole block. */
function indented(suggestion: string, indent: string): string {
  if (indentOf(suggestion)) return suggestion;
  const [first = "", ...rest] = suggestion.split(/\r?\n/).filter((line) => line.trim());
  const isBodyTooShallow = /[:{([]$/.test(first) && indentOf(rest[0] ?? "") === indent;
  const isWholeBlock = isBodyTooShallow || rest.some((line) => !line.startsWith(indent));
  return isWholeBlock ? suggestion.replace(/^(?=.)/gm, indent) : indent + suggestion;
}
