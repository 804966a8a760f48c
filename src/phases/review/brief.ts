import type { Finding } from "../../core/finding.ts";
import { clip } from "../../core/text.ts";
import type { Model } from "../../models/model.ts";
import type { Tool } from "../../models/tool.ts";
import { paragraphs, tagged } from "../prompt.ts";
import type { Desk } from "./desk.ts";
import { packetSize, renderDiff } from "./packets.ts";
import type { Piece } from "./pieces.ts";

const DIFF_CHARACTERS = 5000;
const MAX_CITATIONS = 4;
const CITED_LINES = 14;

/**
 * What a verifier or a reproducer starts from: the claim, the parts of the change that bear on it, and the code that
 * it cites. That code is fetched here, so none of it rests on the reviewer's word. Who raised it is not said.
 */
export async function brief(desk: Desk, finding: Finding, model: Model, tools: Tool[]): Promise<string> {
  const { path, line, title, body, severity, suggestion } = finding;
  const claim = `${title}\n${body}`;
  const { text, shown } = renderDiff(bearingOn(desk.pieces, finding, claim), packetSize(model.contextTokens));
  const read = tools.find(({ name }) => name === "read");

  const excerpts: string[] = [];
  for (const cited of [{ path, from: line, to: line }, ...citations(claim, path, await desk.head.list())].slice(
    0,
    MAX_CITATIONS + 1,
  )) {
    if (shown.has(`${cited.path}:${cited.from}`) && shown.has(`${cited.path}:${cited.to}`)) continue;
    const range = {
      path: cited.path,
      from: Math.max(1, cited.from - CITED_LINES),
      to: Math.min(cited.to, cited.from + 40) + CITED_LINES,
    };
    for (let at = range.from; at <= range.to; at++) shown.add(`${range.path}:${at}`);
    excerpts.push(`=== ${range.path}\n${await read?.run(range)}`);
  }
  return paragraphs(
    tagged("intent", clip(desk.intent, 1200)),
    tagged("diff", text),
    tagged("cited-code", excerpts.join("")),
    tagged(
      "claim",
      paragraphs(`${path}:${line} (${severity}) ${claim}`, suggestion ? `Proposed fix:\n${suggestion}` : ""),
    ),
  );
}

/** The piece that holds the finding, then those that the claim names, then its neighbours, while there is room. */
function bearingOn(pieces: Piece[], { path, line }: Finding, claim: string): Piece[] {
  const words = new Set(claim.match(/[\w$]+/g));
  const distance = ({ file, lines, defines }: Piece) => {
    const gap =
      file.path === path ? lines.reduce((least, shown) => Math.min(least, Math.abs(shown.line - line)), 1e5) : 1e6;
    return Math.min(
      gap,
      defines.some((name) => words.has(name)) || (file.path !== path && claim.includes(file.path)) ? 20 : 1e6,
    );
  };
  const total = pieces.reduce((sum, { size }) => sum + size, 0);
  const ranked = pieces.map((piece) => ({ piece, distance: distance(piece) })).sort((a, b) => a.distance - b.distance);
  let room = DIFF_CHARACTERS;
  const chosen = new Set<Piece>();
  for (const { piece, distance } of ranked) {
    if (chosen.size > 0 && (piece.size > room || (distance > 150 && total > DIFF_CHARACTERS / 2))) continue;
    chosen.add(piece);
    room -= piece.size;
  }
  return pieces.filter((piece) => chosen.has(piece));
}

/** A bare `:74` goes on with the file that was named last. */
function citations(claim: string, own: string, files: string[]): { path: string; from: number; to: number }[] {
  let name = own;
  return [...claim.matchAll(/([\w@./-]+\.\w+|(?<=[\s(])):(\d+)(?:[-–](\d+))?/g)].flatMap(
    ([, named, from, to = from]) => {
      name = named || name;
      const matches = [own, ...files].filter((file) => file === name || file.endsWith(`/${name}`));
      return matches[0] === own || matches.length === 1
        ? [{ path: matches[0] ?? own, from: Number(from), to: Number(to) }]
        : [];
    },
  );
}
