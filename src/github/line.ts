import type { Decision } from "../core/decision.ts";
import type { Facts } from "../core/facts.ts";
import { isShutByMoreThanBase } from "../core/gate.ts";
import { type Line, mergeRequest, type Place, pastRequest } from "../core/line.ts";
import type { Hub } from "./hub.ts";
import { type Ledger, readLedger, saveEntry } from "./ledger.ts";

/** Longer than a job may run. A holder that is stuck for longer lets the others by. */
const TURN_MS = 2 * 3_600_000;
const MAX_SAVES = 5;

export const fromNow = (milliseconds: number) => new Date(Date.now() + milliseconds).toISOString();

/** Longest wait first. A closed pull request's entry is not watched, whatever place it last had. */
function placesIn({ subjects }: Ledger) {
  const now = fromNow(0);
  return Object.entries(subjects)
    .flatMap(([subject, { place, watch }]) =>
      place && (watch || place.request) && now <= (place.until ?? now) ? [{ subject: Number(subject), place }] : [],
    )
    .sort((a, b) => a.place.since.localeCompare(b.place.since));
}

export function lineFor(ledger: Ledger, subject: number): Line {
  const places = placesIn(ledger);
  const others = places.filter((entry) => entry.subject !== subject);
  return {
    own: places.find((entry) => entry.subject === subject)?.place,
    holder: others.find(({ place }) => place.state === "turn")?.subject,
    othersWait: others.some(({ place }) => place.state === "waiting"),
  };
}

export function nextPlace(facts: Facts, { place: state, gate }: Decision): Place | undefined {
  const own = facts.line?.own;
  // The gate has come to see what a branch rule refused, and its opening will call for another try.
  if (!state && own?.state === "refused" && own.until && gate && isShutByMoreThanBase(gate)) return undefined;
  // One that is on its way out of the queue is ours to take out until it is gone.
  if (!state) return facts.pull?.queue?.holdsIt ? own : pastRequest(facts);
  if (state === "queued") return { state, since: own?.since ?? fromNow(0), request: mergeRequest(facts) };
  if (own?.state === state) return own;
  return { state, since: fromNow(0), until: state === "turn" ? fromNow(TURN_MS) : undefined };
}

/** For what is known only once a step has been taken. */
export async function savePlace(hub: Hub, subject: number, place: Place | undefined): Promise<void> {
  for (let tries = 0; tries < MAX_SAVES; tries++) {
    const ledger = await readLedger(hub);
    const entry = ledger.subjects[subject];
    if (!entry || (await saveEntry(hub, ledger, subject, { ...entry, place }))) return;
  }
}

/** Those in line, for as long as the turn is free. No event tells them that it is. */
export async function* nextInLine(hub: Hub): AsyncGenerator<number> {
  const woken = new Set<number>();
  for (;;) {
    const places = placesIn(await readLedger(hub));
    const first = (state: Place["state"]) =>
      places.find(({ subject, place }) => place.state === state && !woken.has(subject));
    const next = first("waiting") ?? first("spare");
    if (!next || places.some(({ place }) => place.state === "turn")) return;
    woken.add(next.subject);
    yield next.subject;
  }
}
