import type { Node } from "web-tree-sitter";
import { EXTENSIONS, type Grammar, grammarOf, grammars, MAX_SOURCE_CHARACTERS } from "../../repo/grammars.ts";
import { CodeFile, type Language, type Span } from "./code.ts";
import { copyTree } from "./copy.ts";

const MINIFIED_LINE_LENGTH = 300;

const LANGUAGES: Partial<Record<Grammar, Language>> = {
  javascript: "javascript",
  typescript: "javascript",
  tsx: "javascript",
  python: "python",
  go: "go",
  java: "java",
  ruby: "ruby",
};

export function languageOf(path: string): Language | undefined {
  const grammar = grammarOf(path);
  return grammar && LANGUAGES[grammar];
}

/** Matches the language's files. */
export function globOf(language: Language): string {
  const extensions = grammars.flatMap((grammar) => (LANGUAGES[grammar] === language ? EXTENSIONS[grammar] : []));
  return extensions.length > 1 ? `*{${extensions}}` : `*${extensions}`;
}

/** Why the text is not worth parsing, if it is not. */
export function pastLimit(text: string): string | undefined {
  if (text.length > MAX_SOURCE_CHARACTERS) return "over 1 MB";
  let spare = text.length - MINIFIED_LINE_LENGTH * 11;
  for (let at = text.indexOf("\n"); at >= 0 && spare > 0; at = text.indexOf("\n", at + 1))
    spare -= MINIFIED_LINE_LENGTH;
  return spare > 0 ? "minified" : undefined;
}

/**
 * Undefined for other languages, and for files past the limits. With `spans`, which are runs of whole lines, the tree
 * holds only those, and is undefined if they do not parse cleanly.
 */
export async function parseCode(path: string, text: string, spans?: Span[]): Promise<CodeFile | undefined> {
  const language = languageOf(path);
  if (!language || pastLimit(text)) return undefined;
  const file = new CodeFile(path, language, text);
  if (spans?.length === 0) return file;
  const pointAt = (offset: number) => ({ row: file.lineAt(offset) - 1, column: 0 });
  const ranges = spans?.map(([startIndex, endIndex]) => ({
    startIndex,
    endIndex,
    startPosition: pointAt(startIndex),
    endPosition: pointAt(endIndex),
  }));
  const copy = ({ tree, hasError }: Node) => (spans && hasError ? undefined : copyTree(tree, file));
  return (await parser()).withSyntax(path, text, copy, ranges);
}

let loading: Promise<typeof import("../../repo/syntax.ts")> | undefined;
/** Even a module that is loaded takes long to import again. */
export const parser = () => (loading ??= import("../../repo/syntax.ts"));
