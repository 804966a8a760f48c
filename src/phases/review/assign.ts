import type { Reading } from "../../core/note.ts";
import { clip, digest, listSome } from "../../core/text.ts";
import type { Model } from "../../models/model.ts";
import { paragraphs, tagged } from "../prompt.ts";
import type { Desk } from "./desk.ts";
import { lensesFor } from "./lenses.ts";
import { stillHold } from "./looks.ts";
import { type Packet, packetSize, renderDiff, toPackets } from "./packets.ts";
import type { Piece } from "./pieces.ts";
import { renderPointers } from "./pointers.ts";
import { REVIEWER } from "./prompt.ts";

/** One reviewer's share of the work: what its notes already answer, and what it must read. */
export interface Seat {
  index: number;
  model: Model;
  key: string;
  reused: Reading[];
  /** What it said before about code that has not changed, although the code around has. */
  leftOver: (Reading["claims"][number] & Pick<Reading, "model">)[];
  /** The digests of the pieces that it has read before. */
  familiar: Set<string>;
  packets: Packet[];
  /** Pieces with a line that is longer than the model can take. */
  tooWide: Piece[];
}

export function pieceKey({ pointers, instructions }: Desk, piece: Piece): string {
  const { path } = piece.file;
  const surroundings = digest([pointers.surroundings(piece), instructions.get(path)]);
  return [piece.code, surroundings.slice(0, 8), digest(path).slice(0, 6)].join("-");
}

const codeOf = (key: string) => key.split("-")[0] ?? "";
const fileOf = (key: string) => key.split("-")[2];

export function assignSeats(desk: Desk): Promise<Seat[]> {
  const keys = new Map(desk.pieces.map((piece) => [piece, pieceKey(desk, piece)]));
  return Promise.all(desk.panel.map((model, index) => assign(desk, keys, model, index)));
}

async function assign(desk: Desk, keys: Map<Piece, string>, model: Model, index: number): Promise<Seat> {
  const key = digest([index, model.name, REVIEWER, desk.config.review.lenses]);
  const unanswered = new Set(keys.values());
  const present = new Set(desk.pieces.map(({ code }) => code));
  const files = new Set([...unanswered].map(fileOf));
  const seat = {
    index,
    model,
    key,
    reused: [] as Reading[],
    leftOver: [] as Seat["leftOver"],
    familiar: new Set<string>(),
  };

  for (const note of desk.notes.toReversed()) {
    if (note.kind !== "reading" || note.seat !== key) continue;
    const same = note.pieces.filter((piece) => unanswered.has(piece));
    // What it read may rest on a file that has since left the change, and no other reading would notice.
    const isWhole = note.pieces.every((piece) => files.has(fileOf(piece)));
    const pieces = same.length > 0 && isWhole && (await stillHold(note.looks, desk.tools)) ? same : [];
    const answered = new Set(pieces.map(codeOf));
    // The newest reading of a piece speaks for it.
    const first = new Set(note.pieces.map(codeOf).filter((code) => present.has(code) && !seat.familiar.has(code)));
    const about = (codes: Set<string>) =>
      note.claims.filter(({ piece }) => (piece ? codes.has(piece) : codes.size > 0));
    const claims = about(answered);
    if (pieces.length > 0) seat.reused.push({ ...note, pieces, claims });
    seat.leftOver.push(
      ...about(first)
        .filter((claim) => !claims.includes(claim))
        .map((claim) => ({ ...claim, model: note.model })),
    );
    for (const piece of pieces) unanswered.delete(piece);
    for (const code of first) seat.familiar.add(code);
  }

  const size = packetSize(model.contextTokens);
  const unread = desk.pieces.filter((piece) => unanswered.has(keys.get(piece) ?? ""));
  return {
    ...seat,
    packets: toPackets(
      unread.filter((piece) => piece.size <= size),
      size,
    ),
    tooWide: unread.filter((piece) => piece.size > size),
  };
}

export function packetPrompt(desk: Desk, { index, model }: Seat, packet: Packet): string {
  const size = packetSize(model.contextTokens);
  const { text, shown } = renderDiff(packet, size);
  const paths = new Set(packet.map(({ file }) => file.path));
  const inPacket = new Set(packet);
  const others = [...new Set(desk.pieces.filter((piece) => !inPacket.has(piece)).map(({ file }) => file.path))];
  const instructions = new Set([...paths].flatMap((path) => desk.instructions.get(path) ?? []));
  const lenses = lensesFor(index, packet, desk.config).map(({ name, text }) => `${name}: ${text}`);
  return paragraphs(
    tagged("project-conventions", clip([...instructions].join("\n\n"), size / 3)),
    tagged("intent", clip(desk.intent, 4000)),
    tagged("diff", text),
    tagged(
      "elsewhere",
      renderPointers(desk.pointers, packet, ({ path, line }) => shown.has(`${path}:${line}`), Math.min(3500, size / 8)),
    ),
    others.length > 0 ? `Other reviewers have the rest of the change, in ${listSome(others, 8)}.` : "",
    tagged("look-for", lenses.join("\n")),
  );
}
