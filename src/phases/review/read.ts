import pLimit from "p-limit";
import { ModelError } from "../../core/errors.ts";
import { type Finding, isAtLeast } from "../../core/finding.ts";
import type { Claim, Reading } from "../../core/note.ts";
import { converse } from "../../models/loop.ts";
import { packetPrompt, pieceKey, type Seat } from "./assign.ts";
import type { Desk } from "./desk.ts";
import type { Raised } from "./duplicates.ts";
import { affordableAtOnce } from "./estimate.ts";
import { grounder } from "./ground.ts";
import { watchTools } from "./looks.ts";
import type { Packet } from "./packets.ts";
import { REVIEWER, reportSchema } from "./prompt.ts";

const MAX_TURNS = 8;

interface Readings {
  raised: Raised[];
  notes: Reading[];
  /** By path, why some reviewer did not finish the file. */
  unread: Map<string, string>;
  unanchored: number;
}

/** Has each seat read its packets, all side by side, and joins what they raise with what their notes hold. */
export async function readAll(desk: Desk, seats: Seat[]): Promise<Readings> {
  const ground = grounder(desk.files, desk.head);
  const result: Readings = { raised: [], notes: [], unread: new Map(), unanchored: 0 };

  async function raise(
    seat: Seat,
    claims: Claim[],
    { name, family }: Reading["model"],
    fresh: boolean,
  ): Promise<Raised[]> {
    const findings = await Promise.all(claims.map((claim) => ground(claim, name)));
    return findings.flatMap((finding) =>
      finding ? [{ finding, seats: [seat.index], families: [family], fresh }] : [],
    );
  }

  async function read(seat: Seat, packet: Packet): Promise<Raised[]> {
    const { tools, looks } = watchTools(desk.tools);
    let asked = false;
    // A serious finding should not be lost to a miscopied quote, so the reviewer gets one chance to mend it.
    async function object({ findings }: { findings: Claim[] }): Promise<string | undefined> {
      const grounded = await Promise.all(findings.map((claim) => ground(claim, "")));
      const lost = findings.filter(
        (claim, index) => !grounded[index] && isAtLeast(claim.severity, desk.config.review.failOn),
      );
      if (asked || lost.length === 0) return undefined;
      asked = true;
      return `These quotes are not in their files. Correct or drop them, and report all findings again.\n${lost.map(({ path, quote }) => `${path}: ${quote}`).join("\n")}`;
    }
    const {
      result: report,
      model: { name, family },
    } = await converse({
      model: seat.model,
      budget: desk.budget,
      tools,
      system: REVIEWER,
      prompt: packetPrompt(desk, seat, packet),
      finish: { name: "report", description: "End the review.", input: reportSchema, object },
      maxTurns: MAX_TURNS,
    });

    // What it said before about these same lines stays with them, whether or not it says so again.
    const kept = seat.leftOver.filter(({ piece }) =>
      piece ? packet.some(({ code }) => code === piece) : packet === seat.packets[0],
    );
    const added: Reading["claims"] = [];
    for (const claim of report.findings) {
      const finding = await ground(claim, name);
      const piece = finding ? pieceOf(packet, finding) : "";
      const isRepeat = kept.some(
        (old) => old.claim.quote === claim.quote && isAtLeast(old.claim.severity, claim.severity),
      );
      // Code that passed before gets no fresh nits.
      const isLateNit = claim.severity === "note" && seat.familiar.has(piece);
      if (!finding) result.unanchored++;
      else if (!isRepeat && !isLateNit) added.push({ piece, claim });
    }
    const claims = [...kept.map(({ piece, claim }) => ({ piece, claim })), ...added];
    const note: Reading = {
      kind: "reading",
      seat: seat.key,
      model: { name, family },
      pieces: packet.map((piece) => pieceKey(desk, piece)),
      looks,
      claims,
    };
    result.notes.push(note);
    await desk.keep?.(note);
    return raise(
      seat,
      added.map(({ claim }) => claim),
      note.model,
      true,
    );
  }

  // Packet by packet, so that a budget which runs out leaves some files whole rather than all of them half read.
  const work = seats
    .flatMap((seat) => seat.packets.map((packet, rank) => ({ seat, packet, rank })))
    .sort((a, b) => a.rank - b.rank);
  const fresh = await pLimit(await affordableAtOnce(desk, seats)).map(work, ({ seat, packet }) =>
    read(seat, packet).catch(
      onModelError((message) => {
        for (const { file } of packet) result.unread.set(file.path, message);
        return [];
      }),
    ),
  );

  // Earlier wording comes first, so that a finding keeps its id.
  for (const seat of seats) {
    result.notes.unshift(...seat.reused);
    const earlier = [
      ...seat.reused.flatMap(({ claims, model }) => claims.map(({ claim }) => ({ claim, model }))),
      ...seat.leftOver,
    ];
    for (const { claim, model } of earlier) result.raised.push(...(await raise(seat, [claim], model, false)));
    for (const { file } of seat.tooWide) {
      result.unread.set(
        file.path,
        "A changed line is too long to review. If the file is generated, list it under review.ignore.",
      );
    }
  }
  result.raised.push(...fresh.flat());
  return result;
}

/** The digest of the piece that holds the finding. Empty if it lies elsewhere, and so belongs to the whole packet. */
function pieceOf(packet: Packet, { path, line }: Finding): string {
  const holds = ({ file, lines, around }: Packet[number]) =>
    file.path === path && [...lines, ...around].some((shown) => shown.line === line);
  return packet.find(holds)?.code ?? "";
}

export function onModelError<T>(handle: (message: string) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ModelError) return handle(error.message);
    throw error;
  };
}
