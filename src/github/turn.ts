import type { Dismissal } from "../core/dismissal.ts";
import { nextPointers } from "./dismissals.ts";
import { type Hub, isServer, Overtaken } from "./hub.ts";
import { type Entry, type Ledger, NO_ENTRY, readLedger, saveEntry } from "./ledger.ts";
import type { Snapshot } from "./reading.ts";

const LEASE_MS = 60_000;
const MIN_WAIT_MS = 500;
const MAX_TRIES = 5;

/** How long to leave a subject to the replica that is writing to it. The wait doubles until its lease runs out. */
export function waitForRival(hub: Hub, { ledger, subject }: Snapshot, holder: string): number | undefined {
  const { lease } = ledger.subjects[subject] ?? {};
  if (!lease || lease.holder === holder || !isServer(hub)) return undefined;
  const age = Date.now() - Date.parse(lease.at);
  return age < LEASE_MS ? Math.max(Math.min(age, LEASE_MS - age), MIN_WAIT_MS) : undefined;
}

/**
 * One pass's hold on a subject. The ledger notes a post only once it has gone out, and whoever finds no note looks on
 * GitHub before posting, so a crash loses nothing. A lease keeps two replicas from both looking and then both posting.
 * The control workflow needs none, since it runs alone.
 */
export class Turn {
  readonly #hub: Hub;
  readonly #subject: number;
  readonly #holder: string;
  #ledger: Ledger;
  #entry: Entry;
  #heldSince: number | undefined;

  constructor(hub: Hub, { subject, ledger, entry }: Snapshot, holder: string) {
    this.#hub = hub;
    this.#subject = subject;
    this.#holder = holder;
    this.#ledger = ledger;
    this.#entry = entry ?? NO_ENTRY;
  }

  /** Comes just before each write that must not be doubled. With `entry`, it also saves what is reserved. */
  async claim(entry?: Entry): Promise<void> {
    if (entry) await this.#take(entry);
    // Taking the lease can itself be slow enough to use up half of it.
    for (let tries = 0; tries < MAX_TRIES && this.#needsRenewal(); tries++) await this.#take(this.#entry);
  }

  #needsRenewal(): boolean {
    return isServer(this.#hub) && Date.now() - (this.#heldSince ?? 0) >= LEASE_MS / 2;
  }

  async #take(entry: Entry): Promise<void> {
    const needsLease = isServer(this.#hub);
    const now = Date.now();
    const lease = needsLease ? { holder: this.#holder, at: new Date(now).toISOString() } : undefined;
    // Watched, so that a sweep finds it if we go no further.
    const next = { ...entry, lease, watch: true };
    await this.#save(next);
    this.#entry = next;
    if (needsLease) this.#heldSince = now;
  }

  async end(entry: Entry | undefined, dismissals: Dismissal[] = []): Promise<void> {
    await this.#save(entry && { ...entry, lease: undefined }, dismissals);
    this.#heldSince = undefined;
  }

  /** After a step that wrote to the ledger itself. Returns the entry as that left it. */
  async reload(): Promise<Entry> {
    const ledger = await readLedger(this.#hub);
    const entry = ledger.subjects[this.#subject];
    if (!entry || entry.lease?.holder !== this.#entry.lease?.holder) throw new Overtaken("The lease has run out.");
    [this.#ledger, this.#entry] = [ledger, entry];
    return entry;
  }

  /** After a fault. If this fails too, the lease runs out. */
  async abandon(): Promise<void> {
    if (this.#heldSince !== undefined) await this.end(this.#entry).catch(() => {});
  }

  async #save(entry: Entry | undefined, dismissals: Dismissal[] = []): Promise<void> {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const pointers = nextPointers(this.#ledger.dismissals, dismissals);
      const saved = await saveEntry(this.#hub, this.#ledger, this.#subject, entry, pointers);
      if (saved) {
        this.#ledger = saved;
        return;
      }
      if (this.#heldSince === undefined) break;
      // While the lease is ours, what came between was about another subject.
      const newer = await readLedger(this.#hub);
      if (newer.subjects[this.#subject]?.lease?.holder !== this.#holder) break;
      this.#ledger = newer;
    }
    throw new Overtaken("Another controller wrote to the ledger first.");
  }
}
