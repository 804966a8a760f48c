import { type ChangedFile, linesOf } from "../../core/diff.ts";
import type { Change } from "../change.ts";
import { memoized } from "../code/code.ts";
import { ANYWHERE, type Cue, type Pattern } from "../code/cues.ts";
import { editedLines } from "../hunks.ts";
import type { Hit, Rule } from "../rule.ts";
import { declaredBy, fieldsSetBy, inPlainLetters } from "./gifts.ts";
import { meeting, readersOf, withCalls, withSources } from "./links.ts";
import { isMostOf, parseAround, piecesAt } from "./parts.ts";
import type { Outline, Piece } from "./pieces.ts";

/** A shorter file is parsed in less time than it takes to rule that out. */
const MIN_CHARACTERS = 2000;

/**
 * Those of the rules that may find something new in the file, which is then parsed whole for them. This never makes a
 * finding. It only shows that there is none, from words or from a few pieces, and in doubt it keeps the rule.
 */
export async function screen<Each extends Rule>(rules: Each[], file: ChangedFile, change: Change): Promise<Each[]> {
  const outline =
    ((await change.head.text(file.path)) ?? "").length >= MIN_CHARACTERS && (await change.head.outline(file.path));
  if (!outline) return rules;
  const isFound = memoized((pattern: Pattern) => outline.pieces.some(({ code }) => pattern.test(code)));
  const cues = new Map<Each, Cue[]>();
  for (const rule of rules) {
    const all = (await rule.cues?.(outline, change)) ?? ANYWHERE;
    const found = all.filter(({ holds = [], reaches = [] }) => reaches.every(isFound) && holds.every(isFound));
    if (found.length > 0) cues.set(rule, found);
  }
  const edited = [...piecesAt(outline, editedLines(file, "head"))];
  if (cues.size === 0 || isMostOf(outline, edited)) return [...cues.keys()];

  const affected = affectedBy(edited, file, outline);
  const sources = withSources(outline, affected);
  const nearEdits = outline.pieces.filter((piece) => sources.has(piece));
  const linkedTo = memoized((cue: Cue) => [...withCalls(outline, meeting(outline, cue))]);
  const affectedWith = (cue: Cue) => meeting(outline, cue, nearEdits).filter((piece) => affected.has(piece));
  const suspects = new Map(
    [...cues].map(([rule, found]) => [rule, found.flatMap(rule.isLocal ? affectedWith : linkedTo)]),
  );
  const cued = rules.filter((rule) => suspects.get(rule)?.length);
  const part = cued.length > 0 && (await parseAround(outline, [...suspects.values()].flat()));
  if (!part) return cued;
  const kept: Each[] = [];
  for (const rule of cued) {
    const hits = rule.inCode?.(part, change.config) ?? [];
    if (rule.isLocal ? await anyHolds(hits, change) : hits.length > 0) kept.push(rule);
  }
  return kept;
}

/** The pieces that may mean something else than they did: they are edited, or read from one that is, or is gone. */
function affectedBy(edited: Piece[], file: ChangedFile, outline: Outline): Set<Piece> {
  const { language } = outline;
  const gone = linesOf(file, "-")
    .map(({ text }) => inPlainLetters(text))
    .flatMap((code) =>
      /^\S/.test(code) ? declaredBy({ kind: "statement", heading: code, code }, language) : fieldsSetBy(code, language),
    );
  const named = new RegExp(String.raw`\b(${[...new Set(gone)].join("|")})\b`);
  const changed = [
    ...edited,
    ...outline.pieces.filter(({ code }) => gone.length > 0 && named.test(inPlainLetters(code))),
  ];
  return new Set([...changed, ...readersOf(outline, changed)]);
}

export async function anyHolds(hits: Hit[], change: Change): Promise<boolean> {
  for (const { provided } of hits) if (!provided || (await provided(change))) return true;
  return false;
}
