import { extname } from "node:path";

/** Larger files are generated or minified, and would cost more to parse than they could tell. */
export const MAX_SOURCE_CHARACTERS = 1_000_000;

export const EXTENSIONS = {
  javascript: [".js", ".jsx", ".mjs", ".cjs"],
  typescript: [".ts", ".mts", ".cts"],
  tsx: [".tsx"],
  python: [".py", ".pyi"],
  go: [".go"],
  java: [".java"],
  ruby: [".rb", ".rake"],
  rust: [".rs"],
};

export type Grammar = keyof typeof EXTENSIONS;
export const grammars = Object.keys(EXTENSIONS) as Grammar[];

const BY_EXTENSION = new Map(grammars.flatMap((grammar) => EXTENSIONS[grammar].map((each) => [each, grammar])));

export function grammarOf(path: string): Grammar | undefined {
  return BY_EXTENSION.get(extname(path));
}
