import { countBefore } from "../../core/collections.ts";
import { type CodeFile, lineFinder, type Span } from "../code/code.ts";
import { parseCode } from "../code/parse.ts";
import { withSources } from "./links.ts";
import { type Outline, type Piece, withContainers, withMembers } from "./pieces.ts";

/** The pieces that hold one of these lines. */
export function piecesAt(outline: Outline, lines: number[]): Set<Piece> {
  const sorted = lines.toSorted((a, b) => a - b);
  const lineAt = lineFinder(outline.text);
  return withMembers(outline.pieces, ({ kind, span: [start, end], body }) => {
    const [first, last] = [lineAt(start), lineAt((kind === "container" && body ? body[0] : end) - 1)];
    return (sorted[countBefore(sorted, (line) => line < first)] ?? Infinity) <= last;
  });
}

/** All but its body. */
function frameOf({ span, body }: Piece): Span[] {
  if (!body) return [span];
  return [
    [span[0], body[0]],
    [body[1], span[1]],
  ];
}

/**
 * A tree of only these pieces and the containers around them, at their true places. Undefined if they do not parse
 * cleanly. With `hollow`, functions have no bodies.
 */
export function parsePieces({ path, text }: Outline, pieces: Iterable<Piece>, { hollow = false } = {}) {
  const spans = [...withContainers(pieces)]
    .flatMap((piece) =>
      piece.kind === "container" || (hollow && piece.kind === "function") ? frameOf(piece) : [piece.span],
    )
    .filter(([start, end]) => start < end)
    .sort(([a], [b]) => a - b);
  return parseCode(path, text, spans);
}

/** A tree that is enough to judge these pieces by. Undefined if the whole file is better parsed, or must be. */
export async function parseAround(outline: Outline, pieces: Iterable<Piece>): Promise<CodeFile | undefined> {
  const needed = [...withSources(outline, pieces)];
  return isMostOf(outline, needed) ? undefined : parsePieces(outline, needed);
}

/** Most of a file is as good as all, which may be needed next. */
export function isMostOf(outline: Outline, pieces: Piece[]): boolean {
  const sizeOf = (some: Piece[]) => some.reduce((sum, { code }) => sum + code.length, 0);
  return sizeOf(pieces) > sizeOf(outline.pieces) * 0.7;
}
