import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { type Cost, costOf, costSchema, sumCosts } from "../core/cost.ts";
import { messageOf } from "../core/errors.ts";
import { planSchema } from "../core/plan.ts";
import { type PhaseRecord, phases, recordSchema, spendSchema } from "../core/record.ts";
import type { Repo } from "../repo/git.ts";
import { writeWhole } from "../repo/write-whole.ts";
import { log } from "./log.ts";
import { isExpired, namesIn, readStored, storePath } from "./store.ts";

const KEPT_OF_A_KIND = 50;

const entrySchema = z.object({
  phase: z.enum(phases),
  key: z.string(),
  startedAt: z.string(),
  retryMark: z.int(),
  cap: costSchema,
  spend: spendSchema,
  byModel: z.record(z.string(), spendSchema).default({}),
  durationMs: z.number(),
  outcome: z.enum(["running", "interrupted", "passed", "failed", "partial", "blocked", "questions"]),
});

const journalSchema = z.object({
  format: z.literal(1),
  kind: z.enum(["run", "review", "fix", "ask"]),
  /** Digests what was asked for, so that the same command finds it again. */
  order: z.string(),
  title: z.string(),
  /** Stands for the commits of a review or a question, if no branch holds them. */
  subject: z.string().optional(),
  startedAt: z.string(),
  pid: z.int().positive(),
  outcome: z.enum(["running", "interrupted", "passed", "planned", "questions", "blocked", "incomplete"]),
  branch: z.string().optional(),
  /** How often the run was started again after it had stopped by itself. */
  retries: z.int(),
  feedback: z.object({ earlier: planSchema, comments: z.array(z.string()) }).optional(),
  entries: z.array(entrySchema),
});

export type Entry = z.infer<typeof entrySchema>;

/** One local run, review, fix or question. Its folder also holds its records, its finished tasks and its transcript. */
export type Journal = z.infer<typeof journalSchema> & { folder: string };

/** In a container every run has the same process id, so that alone does not make a run this process's own. */
const ours = new Set<string>();

export function saveJournal({ folder, ...journal }: Journal): void {
  ours.add(folder);
  writeWhole(path.join(folder, "run.json"), JSON.stringify(journal));
}

/** Work that ends in an error has failed, which differs from being killed. */
export function closeOnFault<Result>(journal: Journal, work: Promise<Result>): Promise<Result> {
  return work.catch((error) => {
    for (const entry of journal.entries) if (entry.outcome === "running") entry.outcome = "failed";
    saveJournal({ ...journal, outcome: "incomplete" });
    throw error;
  });
}

export function recordOf({ folder }: Journal, { key }: Entry): Promise<PhaseRecord | undefined> {
  return readStored(path.join(folder, `${key}.json`), recordSchema);
}

export function transcriptFile({ folder }: Journal): string {
  return path.join(folder, "transcript.txt");
}

export async function startJournal(
  repo: Repo,
  about: Pick<Journal, "kind" | "order" | "title" | "subject">,
): Promise<Journal> {
  await prune(await listJournals(repo));
  const folder = await storePath(repo, "runs", randomUUID().slice(0, 8));
  const state = { startedAt: new Date().toISOString(), pid: process.pid, retries: 0, entries: [] };
  const journal: Journal = { format: 1, ...about, ...state, outcome: "running", folder };
  saveJournal(journal);
  return journal;
}

/** Oldest first. */
export async function listJournals(repo: Repo): Promise<Journal[]> {
  const root = await storePath(repo, "runs");
  const journals: Journal[] = [];
  for (const folder of (await namesIn(root)).map((name) => path.join(root, name))) {
    const stored = await readStored(path.join(folder, "run.json"), journalSchema).catch((error) =>
      log(`Its spend is not counted: ${messageOf(error)}`),
    );
    if (!stored) continue;
    if (stored.outcome === "running" && !(stored.pid === process.pid ? ours.has(folder) : isAlive(stored.pid)))
      for (const part of [stored, ...stored.entries]) if (part.outcome === "running") part.outcome = "interrupted";
    journals.push({ ...stored, folder });
  }
  return journals.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

function isToday({ startedAt }: Entry): boolean {
  return startedAt.slice(0, 10) === new Date().toISOString().slice(0, 10);
}

export function spentIn(entries: Entry[]): Cost {
  return sumCosts(entries.map(({ spend }) => costOf(spend)));
}

/** A phase that is under way, in any process, counts for its whole cap. */
export function takenToday(journals: Journal[]): Cost {
  const today = journals.flatMap(({ entries }) => entries.filter(isToday));
  return sumCosts(today.map(({ outcome, cap, spend }) => (outcome === "running" ? cap : costOf(spend))));
}

/** Today's stay however many they are, because the daily budget is counted from them. */
async function prune(journals: Journal[]): Promise<void> {
  const room = { run: KEPT_OF_A_KIND, review: KEPT_OF_A_KIND, fix: KEPT_OF_A_KIND, ask: KEPT_OF_A_KIND };
  for (const { kind, outcome, entries, startedAt, folder } of journals.toReversed()) {
    const isOld = --room[kind] < 0 || isExpired(Date.parse(entries.at(-1)?.startedAt ?? startedAt));
    if (isOld && outcome !== "running" && !entries.some(isToday)) await rm(folder, { recursive: true, force: true });
  }
}
