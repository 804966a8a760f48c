import { remembered } from "../../core/collections.ts";
import { type ChangedFile, linesOf } from "../../core/diff.ts";
import type { Change } from "../change.ts";
import { ANYWHERE, type Cue } from "../code/cues.ts";
import { editedLines } from "../hunks.ts";
import type { Hit, Rule } from "../rule.ts";
import { declaredBy, fieldsSetBy } from "./gifts.ts";
import { meeting, readersOf, withCalls, withSources } from "./links.ts";
import { parseAround, piecesAt } from "./parts.ts";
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
  const affected = affectedBy(file, outline);
  const sources = withSources(outline, affected);
  const nearEdits = outline.pieces.filter((piece) => sources.has(piece));
  const met = new Map<Cue, Iterable<Piece>>();
  const suspectsFor = (cue: Cue, { isLocal }: Rule) =>
    isLocal
      ? meeting(outline, cue, nearEdits).filter((piece) => affected.has(piece))
      : [...remembered(met, cue, () => withCalls(outline, meeting(outline, cue)))];
  const suspects = new Map<Each, Piece[]>();
  for (const rule of rules) {
    const pieces = ((await rule.cues?.(outline, change)) ?? ANYWHERE).flatMap((cue) => suspectsFor(cue, rule));
    if (pieces.length > 0) suspects.set(rule, pieces);
  }
  const cued = [...suspects.keys()];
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
function affectedBy(file: ChangedFile, outline: Outline): Set<Piece> {
  const { language } = outline;
  const edited = piecesAt(outline, editedLines(file, "head"));
  const gone = linesOf(file, "-").flatMap(({ text: code }) =>
    /^\S/.test(code) ? declaredBy({ kind: "statement", heading: code, code }, language) : fieldsSetBy(code, language),
  );
  const named = new RegExp(String.raw`\b(${[...new Set(gone)].join("|") || "(?!)"})\b`);
  const changed = [...edited, ...outline.pieces.filter(({ code }) => named.test(code))];
  return new Set([...changed, ...readersOf(outline, changed)]);
}

export async function anyHolds(hits: Hit[], change: Change): Promise<boolean> {
  for (const { provided } of hits) if (!provided || (await provided(change))) return true;
  return false;
}
