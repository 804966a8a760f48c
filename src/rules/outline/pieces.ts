import { isTest } from "../../core/paths.ts";
import { declaredByCall } from "../../core/test-names.ts";
import type { Language, Source, Span } from "../code/code.ts";
import { laterTargets } from "./gifts.ts";
import { isUnfinished, type Line, linesIn } from "./lines.ts";

/** A statement at the top of a file, a class or a suite of tests. Any choice of pieces parses by itself. */
export interface Piece {
  kind: "function" | "container" | "statement";
  container?: Piece;
  span: Span;
  /** What lies between its first lines and its last. A container's is made of other pieces. */
  body?: Span;
  /** Its code up to its body, less decorators. */
  heading: string;
  /** Its text, less a container's body, docstrings, indentation and the comments that have lines of their own. */
  code: string;
}

export interface Outline extends Source {
  /** In the order in which they start. */
  pieces: Piece[];
}

/** Some patterns over an outline take time in the square of a line's length. */
const LONG_LINE = /^.{2000}/m;
const MAX_CONTAINERS = 8;
const GOES_ON =
  /^([^\w@#$"'\x80-\uffff]|(?!try)\w+:$|(else|elif|elsif|except|catch|finally|rescue|ensure|when|in|end|extends|implements|throws)\b)/;
/** A generic method, a generator and an unpacking start with a sign, and yet go on from nothing. */
const STARTS_WITH_SIGN = /^(<[A-Z]\w*[ ,>].*\(|\* ?[\w$]+\(.*\{$|[([][\w, ]+[)\]] = )/;
/** Declarations in what was read as a string or a comment. It may be neither, as with `src/*` in JSX text. */
const SWALLOWED = /\n(export|async|function|class|const) /;
const CLASS = /^(\w+ )*(class|module|record) /;
const FUNCTION = /^((\w+ )?def|func) |(\bfunction\b.*|=>\s*)\{$/s;
const METHOD = /\)[^=()]*\{$/;
const CONTROL = /^(if|for|while|do|try|switch|with|unless|until|case|begin)\b/;

/**
 * Splits a file by its indentation, with no parser. Undefined if a line is too long or may be misread.
 * A cut in the wrong place leaves pieces that do not parse, and then the whole file is parsed.
 */
export function outlineOf(path: string, language: Language, text: string): Outline | undefined {
  const lines = linesIn(text, language);
  if (lines.some(({ code }) => code.length > 2000 && LONG_LINE.test(code))) return undefined;
  if (language === "javascript" && lines.some(({ code }) => SWALLOWED.test(code))) return undefined;
  const pieces: Piece[] = [];
  const split = (members: Line[], end: number, level: number, container?: Piece) => {
    const statements = statementsIn(members, language);
    for (const [at, own] of statements.entries()) {
      const span: Span = [own[0]?.start ?? 0, statements[at + 1]?.[0]?.start ?? end];
      const { head, body, foot } = partsOf(own, language);
      const heading = headingOf(head, language);
      const holdsPieces = CLASS.test(heading) || (declaredByCall(heading) === "suite" && isTest(path));
      const isContainer = holdsPieces && body.length > 0 && level < MAX_CONTAINERS;
      const isFunction =
        !holdsPieces &&
        (body.length > 0 || language === "python") &&
        !CONTROL.test(heading) &&
        !(/^(const|let|var) /.test(heading) && laterTargets(heading).length > 0) &&
        (FUNCTION.test(heading.slice(0, 2000)) || (container && METHOD.test(heading)));
      const piece: Piece = {
        kind: isContainer ? "container" : isFunction ? "function" : "statement",
        container,
        span,
        body: body[0] && [body[0].start, foot[0]?.start ?? span[1]],
        heading,
        code: codeOf(isContainer ? [...head, ...foot] : own),
      };
      pieces.push(piece);
      if (isContainer) split(body, piece.body?.[1] ?? end, level + 1, piece);
    }
  };
  split(lines, text.length, 0);
  return { path, language, text, pieces };
}

const codeOf = (lines: Line[]) =>
  lines.map(({ code }) => code).join("\n") +
  lines.reduce((all, { remark }) => (remark ? `${all}\n${remark}` : all), "");

/** Java's `@Override void run() {` is more than a decorator. */
const isDecorator = ({ code }: Line, language: Language) =>
  language !== "ruby" && /^@[\w.]+(\(|$)/.test(code) && !/\)\s+\w/.test(code);

const startsStatement = (line: Line, indent: number) =>
  line.indent <= indent && (!GOES_ON.test(line.code) || STARTS_WITH_SIGN.test(line.code));

function headingOf(head: Line[], language: Language): string {
  const start = head.findIndex((line) => startsStatement(line, head[0]?.indent ?? 0) && !isDecorator(line, language));
  return head
    .slice(Math.max(0, start))
    .map(({ code }) => code)
    .join(" ");
}

function statementsIn(lines: Line[], language: Language): Line[][] {
  const indent = lines[0]?.indent ?? 0;
  const statements: Line[][] = [];
  let isDecorated = false;
  for (const line of lines) {
    const current = statements.at(-1);
    const starts = startsStatement(line, indent);
    // A block that is not indented hides where it ends.
    if (starts && current?.at(-1)?.code.endsWith("{")) return [lines];
    if (current && (!starts || isDecorated || isUnfinished(current.at(-1) as Line))) current.push(line);
    else statements.push([line]);
    if (starts) isDecorated = isDecorator(line, language);
  }
  return statements;
}

/** A statement that does not end in a block is all head. */
function partsOf(lines: Line[], language: Language): Record<"head" | "body" | "foot", Line[]> {
  const { indent } = lines[0] as Line;
  const end = language === "python" ? lines.length : lines.length - 1;
  const foot = lines.slice(end);
  const lastOuter = lines.findLastIndex(
    (line, at) => at < end && line.indent <= indent && !/^(rescue|ensure)\b/.test(line.code),
  );
  const opens = (line: Line) =>
    language === "ruby" ? !isUnfinished(line) : line.code.endsWith(language === "python" ? ":" : "{");
  const start = lines.findIndex((line, at) => at >= lastOuter && opens(line)) + 1;
  return start > 0 && foot.every((line) => line.indent === indent && /^(\}|end\b)/.test(line.code))
    ? { head: lines.slice(0, start), body: lines.slice(start, end), foot }
    : { head: lines, body: [], foot: [] };
}

/** The pieces that pass the test. A container stands for all that it holds. */
export function withMembers(pieces: Piece[], passes: (piece: Piece) => boolean): Set<Piece> {
  const found = new Set<Piece>();
  for (const piece of pieces) if ((piece.container && found.has(piece.container)) || passes(piece)) found.add(piece);
  return found;
}

export function withContainers(pieces: Iterable<Piece>): Set<Piece> {
  const found = new Set(pieces);
  for (const { container } of found) if (container) found.add(container);
  return found;
}
