import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type Cost, costSchema, FREE, scale, sumCosts } from "../core/cost.ts";
import { parseStored } from "../core/json.ts";
import { placeSchema } from "../core/line.ts";
import { phases, shaSchema } from "../core/record.ts";
import { resultSchema } from "../core/result.ts";
import { commitFile } from "./commit-file.ts";
import { type Hub, readFile, readRef } from "./hub.ts";

const REF = "pullproof/ledger";
const FILE = "ledger.json";
const CLOSED_KEPT = 50;

const attemptSchema = z.object({
  phase: z.enum(phases),
  key: z.string(),
  head: shaSchema,
  at: z.iso.datetime(),
  /** When its dispatch was sent once more, because no run had appeared. */
  resentAt: z.iso.datetime().optional(),
  cost: costSchema,
  retryMark: z.int(),
  withdrawn: z.enum(["cancelled", "superseded"]).optional(),
  /** Set when its record was first found missing, at which `retryMark` moved up: an older retry was for something else. */
  expired: z.boolean().optional(),
  errand: z
    .object({
      remarks: z.array(z.string()),
      follows: z.string().optional(),
      kind: z.enum(["request", "merge", "hearsay"]).optional(),
    })
    .optional(),
  /** Set once the attempt has ended. The run is only a pointer: it is verified afresh at each use. */
  end: z
    .object({
      recorded: z.boolean(),
      run: z.object({ id: z.int(), url: z.url() }).optional(),
      result: resultSchema.optional(),
      endedAt: z.string().optional(),
      durationMs: z.number().optional(),
    })
    .optional(),
});

/** A head that the gate let through. */
const notedMergeSchema = z.object({
  pull: z.int(),
  head: shaSchema,
  at: z.iso.datetime(),
  /** The login that was to merge it. */
  by: z.string(),
  /** The merge queue's commit that the gate passed. */
  group: shaSchema.optional(),
  merged: z.object({ before: shaSchema }).optional(),
  revert: z.union([z.int(), z.string()]).optional(),
});

const entrySchema = z.object({
  task: z
    .object({
      labelEvent: z.int(),
      textHash: z.string(),
      start: shaSchema,
      branch: z.string().startsWith("pullproof/"),
    })
    .optional(),
  attempts: z.array(attemptSchema),
  /** Digests the last review whose inline comments and SARIF went out, and what was dismissed of it. */
  posted: z.string().optional(),
  /** The ids of the remarks that have had their answer. */
  answered: z.array(z.string()).optional(),
  place: placeSchema.optional(),
  /** Only for the subject that owns the deploys. */
  shipping: z
    .object({ deployed: shaSchema.optional(), since: shaSchema.optional(), merges: z.array(notedMergeSchema) })
    .optional(),
  /** Set while its pull request is closed and could be reopened. */
  closedAt: z.string().optional(),
  /** Whether it awaits something that would not mark the issue or pull request as updated. */
  watch: z.boolean(),
  /** Its head, while only a person or a report on that commit is likely to open its gate. */
  restsOn: shaSchema.optional(),
  /** Set while one of the App's replicas writes to it. */
  lease: z.object({ holder: z.string(), at: z.iso.datetime() }).optional(),
});

const ledgerSchema = z.object({
  format: z.literal(1),
  spent: z.object({ day: z.string(), cost: costSchema }),
  subjects: z.record(z.string().regex(/^\d+$/), entrySchema),
  /** Where to look for the dismissals of the last 30 days. They outlive their subjects. */
  dismissals: z.array(z.object({ pull: z.int(), keys: z.array(z.string()), at: z.iso.datetime() })).default([]),
});

export type LedgerAttempt = z.infer<typeof attemptSchema>;
export type NotedMerge = z.infer<typeof notedMergeSchema>;
export type Entry = z.infer<typeof entrySchema>;

export const NO_ENTRY: Entry = { attempts: [], watch: false };

/** What was started and spent. It never proves a pass. */
export interface Ledger extends z.infer<typeof ledgerSchema> {
  commit?: string;
}

export async function readLedger(hub: Hub): Promise<Ledger> {
  const commit = await readRef(hub, REF);
  if (!commit) return { format: 1, spent: { day: "", cost: FREE }, subjects: {}, dismissals: [] };
  const text = (await readFile(hub, FILE, commit)) ?? "";
  return {
    ...parseStored(ledgerSchema, text, `The ledger at refs/${REF}`, "Delete that ref to start afresh."),
    commit,
  };
}

/** Today's spend once `entry` takes the place of the subject's stored one. An attempt counts on the day it began. */
export function spentToday(ledger: Ledger, subject: number, entry: Entry | undefined): Ledger["spent"] {
  const day = new Date().toISOString().slice(0, 10);
  const stored = new Map(ledger.subjects[subject]?.attempts.map(({ key, cost }) => [key, cost]));
  const changes = (entry?.attempts ?? [])
    .filter(({ at }) => at.startsWith(day))
    .flatMap(({ key, cost }): Cost[] => {
      const before = stored.get(key) ?? FREE;
      return isDeepStrictEqual(before, cost) ? [] : [cost, scale(before, -1)];
    });
  return { day, cost: sumCosts([ledger.spent.day === day ? ledger.spent.cost : FREE, ...changes]) };
}

function withoutLongClosed(subjects: Record<string, Entry | undefined>): Record<string, Entry | undefined> {
  const times = Object.values(subjects).flatMap((entry) => entry?.closedAt ?? []);
  const oldest = times.sort().at(-CLOSED_KEPT) ?? "";
  const isKept = (entry?: Entry) => !entry?.closedAt || entry.watch || entry.closedAt >= oldest;
  return Object.fromEntries(Object.entries(subjects).filter(([, entry]) => isKept(entry)));
}

/** Returns nothing if someone else wrote first. The update is never forced, so it is also the lock between controllers. */
export async function saveEntry(
  hub: Hub,
  ledger: Ledger,
  subject: number,
  entry: Entry | undefined,
  dismissals = ledger.dismissals,
): Promise<Ledger | undefined> {
  const { commit: parent, ...stored } = ledger;
  const subjects = withoutLongClosed({ ...stored.subjects, [subject]: entry });
  const asStored = (value: unknown) => JSON.parse(JSON.stringify(value));
  if (isDeepStrictEqual(asStored([subjects, dismissals]), [stored.subjects, stored.dismissals])) return ledger;

  const content = JSON.stringify({ ...stored, spent: spentToday(ledger, subject, entry), subjects, dismissals });
  const commit = await commitFile(hub, { ref: REF, parent, path: FILE, content, message: `Update ${subject}` });
  return commit && { ...JSON.parse(content), commit };
}
