import { type Finding, findingId, isAtLeast } from "../../core/finding.ts";

/** A finding, and who stands behind it. */
export interface Raised {
  finding: Finding;
  /** Empty for a rule's finding. */
  seats: number[];
  families: string[];
  /** Whether a reviewer raised it in this run, and not only in its notes. */
  fresh: boolean;
}

/** One fault becomes one finding, as severe as the worst account of it. */
export function mergeDuplicates(raised: Raised[]): Raised[] {
  const merged: Raised[] = [];
  const byPath = new Map<string, Raised[]>();
  for (const next of raised) {
    const neighbours = byPath.get(next.finding.path) ?? [];
    const twin =
      neighbours.find((other) => isSameOnSameLines(other, next)) ??
      (next.seats.length > 0 ? merged.find((other) => isSameElsewhere(other, next)) : undefined);
    if (!twin) {
      const own = { ...next };
      merged.push(own);
      byPath.set(next.finding.path, [...neighbours, own]);
      continue;
    }
    // A rule's certainty belongs to its own severity, so a model's higher one must still be verified.
    const worst = isAtLeast(twin.finding.severity, next.finding.severity) ? twin.finding : next.finding;
    twin.finding = { ...worst, sources: [...new Set([...twin.finding.sources, ...next.finding.sources])] };
    // Agreement vouches for a severity only if both gave it.
    if (twin.finding.severity === next.finding.severity && worst !== next.finding)
      twin.families = [...new Set([...twin.families, ...next.families])];
    else if (worst === next.finding) twin.families = next.families;
    twin.seats = [...twin.seats, ...next.seats];
    twin.fresh ||= next.fresh;
  }

  // The same faulty code twice in a file is two findings, and each needs its own id.
  const seen = new Map<string, number>();
  for (const each of merged.toSorted((a, b) => a.finding.line - b.finding.line)) {
    const { id, path } = each.finding;
    const earlier = seen.get(id) ?? 0;
    seen.set(id, earlier + 1);
    if (earlier > 0) each.finding = { ...each.finding, id: findingId(path, id, String(earlier)) };
  }
  return merged;
}

function isSameOnSameLines(a: Raised, b: Raised): boolean {
  const [first, second] = [a.finding, b.finding];
  if (first.line > second.endLine || second.line > first.endLine) return false;
  const sameKind = first.category === second.category;
  if (a.seats.length + b.seats.length === 0) return sameKind;
  // One reviewer that reports two faults on a line means two, unless it is repeating its own note.
  const isOneVoice = a.fresh === b.fresh && a.seats.some((seat) => b.seats.includes(seat));
  const { share } = likeness(first, second);
  return isOneVoice ? share > 0.7 : sameKind || share > 0.2 || (a.seats.length === 0 && second.category === "security");
}

/** Reviewers anchor one fault in different places: one at its cause, and one where it shows. */
function isSameElsewhere(a: Raised, b: Raised): boolean {
  if (a.seats.length === 0 || (a.fresh === b.fresh && a.seats.some((seat) => b.seats.includes(seat)))) return false;
  const { shared, share } = likeness(a.finding, b.finding);
  const isNear = a.finding.path === b.finding.path && Math.abs(a.finding.line - b.finding.line) <= 20;
  return isNear ? shared >= 8 && share > 0.35 : shared >= 12 && share > 0.5;
}

/** How many words two findings share, and what part of the shorter one that is. */
function likeness(a: Finding, b: Finding): { shared: number; share: number } {
  const words = ({ title, body }: Finding) => new Set(`${title} ${body}`.toLowerCase().match(/\w{4,}/g));
  const [first, second] = [words(a), words(b)];
  const shared = [...first].filter((word) => second.has(word)).length;
  const isIdentical = a.title === b.title && a.body === b.body;
  return { shared, share: isIdentical ? 1 : shared / Math.max(1, Math.min(first.size, second.size)) };
}
