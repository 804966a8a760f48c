import { addTo, countBefore } from "../../core/collections.ts";
import type { ChangedFile, DiffLine, Hunk } from "../../core/diff.ts";
import { isTest } from "../../core/paths.ts";
import { clipCode, digest } from "../../core/text.ts";
import { isComment } from "../../core/traits.ts";
import { grammarOf } from "../../repo/grammars.ts";
import { type Definition, findDefinitions } from "../../repo/symbols.ts";
import { loadGrammars } from "../../repo/syntax.ts";
import type { Tree } from "../../repo/tree.ts";

const LONG_HUNK_LINES = 80;
const CONTEXT_LINE_CHARACTERS = 1000;
const SHOWN_DEFINITION_LINES = 90;

/** The changes to one definition, or one stretch of a diff. It is the unit that a review reuses. */
export interface Piece {
  file: ChangedFile;
  lines: DiffLine[];
  /** In characters. */
  size: number;
  /** The innermost definition that it changes. */
  within?: string;
  /** The rest of the definition around it, as context. */
  around: DiffLine[];
  /** The names that it defines, changes, removes or assigns to. */
  defines: string[];
  calls: string[];
  /** Digests its path and lines, but not their numbers. */
  code: string;
}

/** Every changed line lands in exactly one piece, of at most about `maxSize` characters unless one line is longer. */
export async function cutIntoPieces(files: ChangedFile[], head: Tree, maxSize: number): Promise<Piece[]> {
  // Nothing else uses what a test defines, so parsing one would gain little.
  const parsed = files.filter(({ path, status }) => status !== "deleted" && grammarOf(path) && !isTest(path));
  const paths = parsed.map(({ path }) => path);
  const [texts] = await Promise.all([head.readMany(paths), loadGrammars(paths)]);
  const pieces: Piece[] = [];
  for (const file of files) {
    const text = texts.get(file.path);
    const edited = file.hunks.flatMap(({ lines }) => lines.flatMap(({ sign, line }) => (sign === " " ? [] : line)));
    const isEdited = (line: number, endLine: number) =>
      (edited[countBefore(edited, (each) => each < line)] ?? Infinity) <= endLine;
    const definitions = (text !== undefined && (await findDefinitions(file.path, text, isEdited))) || [];
    for (const piece of piecesOf(file, text?.split(/\r?\n/) ?? [], definitions, maxSize)) pieces.push(piece);
  }
  return pieces;
}

function piecesOf(file: ChangedFile, source: string[], definitions: Definition[], maxSize: number): Piece[] {
  const byLine = new Map<number, Definition[]>();
  for (const definition of definitions) {
    for (let line = definition.line; line <= definition.endLine; line++) addTo(byLine, line, definition);
  }
  const holders = (lines: DiffLine[]) =>
    lines.filter(({ sign }) => sign !== " ").map(({ line }) => byLine.get(line) ?? []);
  const shown = (chain: Definition[] = []) =>
    chain.find(({ line, endLine }) => endLine - line < SHOWN_DEFINITION_LINES);

  const groups: DiffLine[][] = [];
  for (const lines of file.hunks.flatMap((hunk) => cut(hunk, maxSize))) {
    const last = groups.at(-1);
    const shared = last && shown(holders(lines)[0]);
    if (shared && shared === shown(holders(last).at(-1)) && sizeOf(last) + sizeOf(lines) <= maxSize)
      last.push(...lines);
    else groups.push(lines);
  }

  const repeats = new Map<string, number>();
  // A pure rename or a change of mode has no lines, and still wants a reviewer's eye.
  return (groups.length > 0 ? groups : [[]]).map((lines) => {
    const chains = holders(lines);
    const content = digest([
      file.path,
      file.oldPath,
      file.status,
      file.modeChange,
      lines.map(({ sign, text }) => sign + text),
    ]);
    repeats.set(content, (repeats.get(content) ?? 0) + 1);
    const inDiff = new Set(lines.filter(({ sign }) => sign !== "-").map(({ line }) => line));
    const around = [...new Set(chains.map(shown))]
      .flatMap((definition) =>
        definition
          ? source
              .slice(definition.line - 1, definition.endLine)
              .map((text, index) => ({ sign: " " as const, text, line: definition.line + index }))
          : [],
      )
      .filter(({ line }) => !inDiff.has(line));
    const names = isTest(file.path) || !grammarOf(file.path) ? { defines: [], calls: [] } : namesIn(lines, chains);
    return {
      file,
      lines,
      size: sizeOf(lines),
      within: chains[0]?.findLast(({ line, endLine }) => endLine > line)?.name,
      around,
      ...names,
      code: digest([content, repeats.get(content)]),
    };
  });
}

const sizeOf = (lines: DiffLine[]) => lines.reduce((sum, { text }) => sum + text.length + 2, 0);

/** Cuts a long hunk where a new top-level block starts, so that an edit moves few of the cuts. */
function cut({ lines }: Hunk, maxSize: number): DiffLine[][] {
  const parts: DiffLine[][] = [];
  let size = 0;
  for (const whole of lines) {
    // A long line nearby must not make a short change too large to read.
    const line = whole.sign === " " ? { ...whole, text: clipCode(whole.text, CONTEXT_LINE_CHARACTERS) } : whole;
    const part = parts.at(-1);
    const startsBlock = part && part.length >= LONG_HUNK_LINES && part.at(-1)?.text === "" && /^\S/.test(line.text);
    if (!part || startsBlock || size + line.text.length > maxSize) {
      parts.push([]);
      size = 0;
    }
    parts.at(-1)?.push(line);
    size += line.text.length + 2;
  }
  return parts;
}

const CONSTRUCTOR = /^(constructor|__init__|initialize|new)$/;
const REMOVED_DEFINITION = /^-.*\b(?:function|def|fn|func|class)\s+(?:\([^)]*\)\s*)?([A-Za-z_$][\w$]*)/gm;
const ASSIGNED_MEMBER = /\.([A-Za-z_$][\w$]*)\s*[-+|]?=(?!=)/g;
/** Code elsewhere tells errors apart by their type, so raising one reaches whatever names it. */
const RAISED = /\b(?:new|raise)\s+(\w+(?:Error|Exception))\b/g;
const CALL = /(?<![\w$])([A-Za-z_$][\w$]*)\s*\(/g;

function namesIn(lines: DiffLine[], chains: Definition[][]): Pick<Piece, "defines" | "calls"> {
  const isCode = ({ text }: DiffLine) => text.trim() !== "" && text.length < 500 && !isComment(text);
  const changed = lines.filter(({ sign }) => sign !== " ");
  const text = changed
    .filter(isCode)
    .map(({ sign, text }) => sign + text)
    .join("\n");
  const captured = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, name = ""]) => name);
  const edited = changed.flatMap(
    (line, index) => (isCode(line) && chains[index]?.findLast(({ name }) => !CONSTRUCTOR.test(name))?.name) || [],
  );
  const defines = new Set([
    ...edited,
    ...captured(REMOVED_DEFINITION),
    ...captured(ASSIGNED_MEMBER),
    ...captured(RAISED),
  ]);
  return { defines: [...defines], calls: [...new Set(captured(CALL))].filter((name) => !defines.has(name)) };
}
