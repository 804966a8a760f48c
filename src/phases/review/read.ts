import pLimit from "p-limit";
import { ModelError } from "../../core/errors.ts";
import { type Finding, isAtLeast } from "../../core/finding.ts";
import type { Claim, Reading } from "../../core/note.ts";
import { converse } from "../../models/loop.ts";
import { mask } from "../../repo/secrets.ts";
import { packetPrompt, pieceKey, type Seat } from "./assign.ts";
import type { Desk } from "./desk.ts";
import { isRetold, type Raised } from "./duplicates.ts";
import { affordableAtOnce } from "./estimate.ts";
import { grounder } from "./ground.ts";
import { watchTools } from "./looks.ts";
import type { Packet } from "./packets.ts";
import type { Piece } from "./pieces.ts";
import { REVIEWER, reportSchema } from "./prompt.ts";

const MAX_TURNS = 8;

interface Readings {
  raised: Raised[];
  notes: Reading[];
  /** By path, why some reviewer did not finish the file. */
  unread: Map<string, string>;
  unanchored: number;
}

type Noted = Reading["claims"][number];

/** Has each seat read its packets, all side by side, and joins what they raise with what their notes hold. */
export async function readAll(desk: Desk, seats: Seat[]): Promise<Readings> {
  const ground = grounder(desk.files, desk.head);
  const result: Readings = { raised: [], notes: [], unread: new Map(), unanchored: 0 };

  const couldBlock = ({ severity }: Claim) => isAtLeast(severity, desk.config.review.failOn);
  const starts = new Map(desk.pieces.map(({ code, lines }) => [code, lines[0]?.line ?? 0]));
  const startOf = (piece: string) => starts.get(piece) ?? 0;
  const recall = ({ piece, claim }: Noted, source: string) =>
    ground({ ...claim, line: startOf(piece) + (claim.line ?? 0) }, source);

  async function raise(seat: Seat, noted: Noted, { name, family }: Reading["model"], fresh: boolean): Promise<void> {
    const finding = await recall(noted, name);
    if (finding) result.raised.push({ finding, seats: [seat.index], families: [family], fresh });
  }

  async function ask(seat: Seat, packet: Packet) {
    const { tools, looks } = watchTools(desk.tools);
    let asked = false;
    // A serious finding should not be lost to a miscopied quote, so the reviewer gets one chance to mend it.
    async function object({ findings }: { findings: Claim[] }): Promise<string | undefined> {
      const grounded = await Promise.all(findings.map((claim) => ground(claim, "")));
      const lost = findings.filter((claim, index) => !grounded[index] && couldBlock(claim));
      if (asked || lost.length === 0) return undefined;
      asked = true;
      return `These quotes are not in their files. Correct or drop them, and report all findings again.\n${lost.map(({ path, quote }) => `${path}: ${quote}`).join("\n")}`;
    }
    const { result: report, model } = await converse({
      model: seat.model,
      budget: desk.budget,
      tools,
      system: REVIEWER,
      prompt: packetPrompt(desk, seat, packet),
      finish: { name: "report", description: "End the review.", input: reportSchema, object },
      maxTurns: MAX_TURNS,
    });
    const claims = await Promise.all(report.findings.map(masked));
    return { claims, looks, model: { name: model.name, family: model.family } };
  }

  /** Left-over claims that a worse account of the same fault has replaced. */
  const replaced = new Set<Noted>();

  async function read(seat: Seat, packet: Packet): Promise<{ model: Reading["model"]; added: Noted[] }> {
    const { claims, looks, model } = await ask(seat, packet);
    // What it said before about these same lines stays with them, whether or not it says so again.
    const kept = seat.leftOver.filter(({ piece }) =>
      piece ? packet.some(({ code }) => code === piece) : packet === seat.packets[0],
    );
    const unmatched = new Map(await Promise.all(kept.map(async (old) => [old, await recall(old, "")] as const)));
    const added: Noted[] = [];
    for (const claim of claims) {
      const finding = await ground(claim, model.name);
      if (!finding) {
        result.unanchored++;
        continue;
      }
      const piece = packet.find((each) => holds(each, finding))?.code ?? "";
      const isReadAgain = seat.familiar.has(piece);
      // Code that passed before gets no fresh nits.
      if (isReadAgain && claim.severity === "note" && !couldBlock(claim)) continue;
      // In new code, a like fault is another fault.
      const retold = isReadAgain || !piece ? [...unmatched].filter(([, old]) => old && isRetold(old, finding)) : [];
      const [old] = retold.find(([noted]) => noted.claim.severity === claim.severity) ?? retold[0] ?? [];
      if (old) {
        unmatched.delete(old);
        if (isAtLeast(old.claim.severity, claim.severity)) continue;
        replaced.add(old);
      }
      added.push({ piece, claim: { ...claim, line: finding.line - startOf(piece) } });
    }
    const note: Reading = {
      kind: "reading",
      seat: seat.key,
      model,
      pieces: packet.map((piece) => pieceKey(desk, piece)),
      looks,
      claims: [...kept.filter((old) => !replaced.has(old)).map(({ piece, claim }) => ({ piece, claim })), ...added],
    };
    result.notes.push(note);
    await desk.keep?.(note);
    return { model, added };
  }

  // Packet by packet, so that a budget which runs out leaves some files whole rather than all of them half read.
  const work = seats
    .flatMap((seat) => seat.packets.map((packet, rank) => ({ seat, packet, rank })))
    .sort((a, b) => a.rank - b.rank);
  const fresh = await pLimit(affordableAtOnce(desk, seats)).map(work, ({ seat, packet }) =>
    read(seat, packet).then(
      ({ model, added }) => added.map((noted) => ({ seat, model, noted })),
      onModelError((message) => {
        for (const { file } of packet) result.unread.set(file.path, message);
        return [];
      }),
    ),
  );

  // Earlier wording comes first, so that a finding keeps its id.
  for (const seat of seats) {
    result.notes.unshift(...seat.reused);
    for (const { claims, model } of seat.reused) for (const noted of claims) await raise(seat, noted, model, false);
    for (const noted of seat.leftOver) if (!replaced.has(noted)) await raise(seat, noted, noted.model, false);
    for (const { file } of seat.tooWide) {
      result.unread.set(
        file.path,
        "A changed line is too long to review. If the file is generated, list it under review.ignore.",
      );
    }
  }
  // In the order that their notes will have, so that the same account leads when they are reused.
  for (const { seat, model, noted } of fresh.flat().sort((a, b) => a.seat.index - b.seat.index))
    await raise(seat, noted, model, true);
  return result;
}

/** A finding that no piece holds belongs to the whole packet. */
function holds({ file, lines, around }: Piece, { path, line }: Finding): boolean {
  return file.path === path && [...lines, ...around].some((shown) => shown.line === line);
}

/** Notes are stored, and can be published. */
async function masked(claim: Claim): Promise<Claim> {
  const { quote, title, body, suggestion } = claim;
  return {
    ...claim,
    quote: await mask(quote),
    title: await mask(title),
    body: await mask(body),
    suggestion: suggestion && (await mask(suggestion)),
  };
}

export function onModelError<T>(handle: (message: string) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ModelError) return handle(error.message);
    throw error;
  };
}
