import { remembered } from "../../core/collections.ts";
import { memoized } from "../code/code.ts";
import type { Cue } from "../code/cues.ts";
import { declaredBy, fieldsSetBy, inPlainLetters, originsIn, variablesSetBy, WORD } from "./gifts.ts";
import { type Outline, type Piece, withContainers, withMembers } from "./pieces.ts";

/** Another object's member is no name of the file's. */
const OWN_WORD = /\b(?<!(?<!self|this|\.)\.)[A-Za-z_]\w*/g;

/**
 * A piece may give a name a value, declare it, read it, or pass its value on to what it gives. It stores in the names
 * that it gives a value and does not declare.
 */
type Role = "gives" | "names" | "reads" | "passes" | "stores";
const noRoles = () => ({ gives: [], names: [], reads: [], passes: [], stores: [] });
const MAX_STORES_IN_A_ROW = 4;
type Name = Record<Role, Piece[]> & { word: string };
/** `origins` is the code that the values it gives come from. */
type Links = Record<Role, Name[]> & { origins: string };

/** Which pieces share which names. It goes by words, and so finds too many links and not too few. */
const linksIn = memoized(({ pieces, language }: Outline) => {
  const scopes = new Map<Piece | undefined, Map<string, Name>>();
  const links = new Map<Piece, Links>();
  const link = (piece: Piece, role: Role, name: Name) => {
    if (name[role].at(-1) === piece) return;
    name[role].push(piece);
    links.get(piece)?.[role].push(name);
  };
  const declare = (piece: Piece, role: Role, words: string[]) => {
    const scope = remembered(scopes, piece.container, () => new Map<string, Name>());
    for (const word of words) {
      const name = remembered(scope, word, () => ({ word, ...noRoles() }));
      link(piece, role, name);
    }
  };
  const use = (piece: Piece, role: Role, words: string[] | null) => {
    for (let inner: Piece | undefined = piece; inner; inner = inner.container) {
      const scope = scopes.get(inner.container);
      for (const word of words ?? []) {
        const name = scope?.get(word);
        if (name && (role !== "gives" || name.gives[0]?.kind === "statement")) link(piece, role, name);
      }
    }
  };
  const plain = pieces.map((piece) => ({
    piece,
    kind: piece.kind,
    heading: inPlainLetters(piece.heading),
    code: inPlainLetters(piece.code),
  }));
  for (const text of plain) {
    const { piece, kind, heading } = text;
    links.set(piece, { ...noRoles(), origins: "" });
    const declared = kind === "container" ? [] : declaredBy(text, language);
    declare(piece, "names", declared);
    // Short of following a value into a function, all that a rule asks of one is whether it is async.
    if (kind === "statement" || /\basync\b/.test(heading)) declare(piece, "gives", declared);
  }
  for (const { piece, code } of plain) {
    const { gives, names } = links.get(piece) as Links;
    declare(piece, "gives", fieldsSetBy(code, language));
    use(piece, "gives", variablesSetBy(code, language));
    const declared = new Set(names);
    for (const name of gives) if (!declared.has(name)) link(piece, "stores", name);
  }
  const word = language === "go" ? WORD : OWN_WORD;
  for (const text of plain) {
    const { piece, kind, code } = text;
    const own = links.get(piece) as Links;
    const given = own.gives.map((name) => name.word);
    own.origins = kind === "statement" ? code : given.length > 0 ? originsIn(text, given, language) : "";
    use(piece, "reads", code.match(word));
    use(piece, "passes", own.origins.match(word));
  }
  return links;
});

/** The pieces in one of the roles `to` for a name for which one of these has one of the roles `from`. */
function linked(outline: Outline, pieces: Iterable<Piece>, from: Role[], to: Role[], found = new Set<Piece>()) {
  const followed = new Set<Name>();
  for (const piece of pieces) {
    const links = linksIn(outline).get(piece) as Links;
    for (const own of from) {
      for (const name of links[own]) {
        if (followed.has(name)) continue;
        followed.add(name);
        for (const role of to) for (const other of name[role]) found.add(other);
      }
    }
  }
  return found;
}

/** These pieces, and all that are linked to them in any number of steps. */
function closure(outline: Outline, pieces: Iterable<Piece>, from: Role[], to: Role[]): Set<Piece> {
  const found = new Set(pieces);
  return linked(outline, found, from, to, found);
}

/** The pieces that may read a value from these, however many names it passes through. */
export const readersOf = (outline: Outline, pieces: Iterable<Piece>) =>
  linked(outline, closure(outline, pieces, ["gives"], ["passes"]), ["gives"], ["reads"]);

/** The pieces, and all that they may read a value from. */
export function withSources(outline: Outline, pieces: Iterable<Piece>): Set<Piece> {
  const readers = withContainers(pieces);
  return new Set([
    ...readers,
    ...closure(outline, linked(outline, readers, ["reads"], ["gives"]), ["passes"], ["gives"]),
  ]);
}

/** The pieces, and all that a value in them can reach by being stored or returned, and then passed on. */
export function withCalls(outline: Outline, pieces: Iterable<Piece>): Set<Piece> {
  let holders = new Set(pieces);
  for (let round = 0; round < MAX_STORES_IN_A_ROW; round++) {
    holders = closure(outline, holders, ["gives", "names"], ["reads"]);
    const known = holders.size;
    // A function that is passed the value may store it for others to read.
    linked(outline, closure(outline, holders, ["reads"], ["names"]), ["stores"], ["reads"], holders);
    if (holders.size === known) return closure(outline, holders, ["reads"], ["gives", "names"]);
  }
  return new Set(outline.pieces);
}

/** Those of the pieces that meet the cue. They must come with all that they read from. */
export function meeting(outline: Outline, { holds = [], reaches = [] }: Cue, among = outline.pieces): Piece[] {
  let left = among;
  for (const pattern of reaches) {
    const holders = left.length > 0 ? withMembers(among, ({ code }) => pattern.test(code)) : new Set<Piece>();
    const givers = [...holders].filter((piece) => pattern.test(linksIn(outline).get(piece)?.origins ?? ""));
    const readers = readersOf(outline, givers);
    left = left.filter((piece) => holders.has(piece) || readers.has(piece));
  }
  for (const pattern of holds) left = [...withMembers(left, ({ code }) => pattern.test(code))];
  return left;
}
