import type { ReviewRecord } from "../../core/record.ts";
import { count } from "../../core/text.ts";
import { assignSeats } from "./assign.ts";
import type { Desk } from "./desk.ts";
import { mergeDuplicates, type Raised } from "./duplicates.ts";
import type { Examination } from "./examine.ts";
import { fromHearsay } from "./hearsay.ts";
import { lensesFor } from "./lenses.ts";
import { readAll } from "./read.ts";
import { verifier } from "./verify.ts";

export interface Opinion extends Pick<ReviewRecord, "reviewers" | "findings" | "dropped" | "notes"> {
  /** By path, with the reason. */
  unread: Map<string, string>;
  /** The paths that were answered wholly from notes. */
  reused: Set<string>;
  errors: string[];
}

/** The reviewers read, and a verifier judges what they and the rules raise. */
export async function askModels(desk: Desk, examined: () => Examination, accepted: Set<string>): Promise<Opinion> {
  const seats = await assignSeats(desk);
  const sent = new Set(
    seats.flatMap(({ packets, tooWide }) => [...packets.flat(), ...tooWide]).map(({ file }) => file.path),
  );
  const reused = new Set(desk.pieces.map(({ file }) => file.path).filter((path) => !sent.has(path)));
  desk.log(
    `review: ${count(sent.size, "file")} to read${reused.size > 0 ? `, ${reused.size} reused` : ""}, ${desk.tier} risk, ${count(seats.length, "reviewer")}`,
  );

  const isOpen = ({ finding }: Raised) => !accepted.has(finding.id);
  const verifyAll = verifier(desk);
  // These need not wait for the reviewers. A verdict is asked for once, so the second pass finds theirs ready.
  async function verifyOthers(): Promise<Raised[]> {
    const findings = [...(await examined().ruled).findings, ...(await fromHearsay(desk))];
    const all = findings.map((finding) => ({ finding, seats: [], families: [], fresh: true }));
    await verifyAll(mergeDuplicates(all).filter(isOpen));
    return all;
  }
  const [{ raised, notes, unread, unanchored }, byOthers] = await Promise.all([readAll(desk, seats), verifyOthers()]);
  const merged = mergeDuplicates([...byOthers, ...raised]);
  const open = merged.filter(isOpen);
  const rulings = await verifyAll(open, desk.workspace);
  // A rule's finding may have come back from behind a model's.
  const findings = rulings.findings.filter(({ id }) => !accepted.has(id));
  const baselined = merged.length - open.length + rulings.findings.length - findings.length;
  return {
    reviewers: seats.map(({ index, model }) => ({
      model: model.name,
      lens: [...new Set(lensesFor(index, desk.pieces, desk.config).map(({ name }) => name))].join(", "),
    })),
    findings,
    dropped: { rejected: rulings.rejected, unanchored, baselined },
    // What went unread this time may have been read before, and those notes still hold its findings.
    notes: [...(unread.size > 0 ? desk.notes : []), ...notes, ...rulings.notes],
    unread,
    reused,
    errors: rulings.errors,
  };
}
