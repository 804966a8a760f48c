import { appendFile, readFile } from "node:fs/promises";
import path from "node:path";
import { FREE, fits, lesser, limitOf, NO_SPEND, scale, sumCosts } from "../core/cost.ts";
import type { AskInputs, BuildInputs, Inputs, Job, ReviewInputs } from "../core/job.ts";
import { type PhaseRecord, passed, type RecordOf, type Spend } from "../core/record.ts";
import { clip, oneLine } from "../core/text.ts";
import { type Context, type ContextOptions, createContext } from "../phases/context.ts";
import { runPhase } from "../phases/run.ts";
import { mask } from "../repo/secrets.ts";
import { writeWhole } from "../repo/write-whole.ts";
import { printable } from "../report/printable.ts";
import { describeCost, rangeOf, verdictOf } from "../report/words.ts";
import {
  closeOnFault,
  type Entry,
  type Journal,
  listJournals,
  saveJournal,
  startJournal,
  takenToday,
  transcriptFile,
} from "./journal.ts";
import { withProgress } from "./progress.ts";

/** Runs a phase within what is left of the day's budget, and saves its spend after each call. */
export async function perform<I extends Inputs>(
  journal: Journal,
  job: Job<I>,
  options: ContextOptions,
): Promise<RecordOf<I["phase"]>> {
  const started = new Date();
  const entry: Entry = {
    phase: job.phase,
    key: job.key,
    startedAt: started.toISOString(),
    retryMark: journal.retries,
    cap: options.cap,
    spend: NO_SPEND,
    byModel: {},
    durationMs: 0,
    outcome: "running",
  };
  function update(changes: Partial<Entry>): void {
    Object.assign(entry, changes, { durationMs: Date.now() - started.getTime() });
    saveJournal(journal);
  }
  journal.entries.push(entry);
  // Reserved before the others are counted, so that two processes that start together cannot both take the rest.
  saveJournal(journal);
  update({ cap: await withinToday(options) });

  const inFolder = (name: string) => path.join(journal.folder, name);
  const context: Context = createContext({
    ...options,
    cap: entry.cap,
    onSpend(spend: Spend) {
      if (spend.requests > entry.spend.requests)
        update({ spend: { ...spend }, byModel: Object.fromEntries(context.budget.byModel) });
    },
    transcribe: (text) => appendFile(transcriptFile(journal), `${printable(text)}\n\n`, { mode: 0o600 }),
    progress: {
      load: (key) => readFile(inFolder(`task-${key}`), "utf8").catch(() => undefined),
      save: async (key, text) => writeWhole(inFolder(`task-${key}`), text),
    },
  });
  const record = await withProgress(
    job.phase,
    () => runPhase(job, context),
    () => journal.entries.map(({ spend }) => spend),
  );
  writeWhole(inFolder(`${job.key}.json`), JSON.stringify(record));
  update({ outcome: outcomeOf(record) });
  return record;
}

/** For a review, a fix or a question, which is no part of a run. It counts against the day all the same. */
export async function performAlone<I extends ReviewInputs | BuildInputs | AskInputs>(
  job: Job<I>,
  options: ContextOptions,
  subject?: string,
) {
  const kind = job.phase === "build" ? "fix" : job.phase;
  const asked = job.phase === "ask" && clip(oneLine(await mask(job.question)) || "Ideas", 100);
  const title = asked || rangeOf({ ...job, subject });
  const journal = await startJournal(options.repo, { kind, order: job.key, title, subject });
  const record = await closeOnFault(journal, perform(journal, job, options));
  journal.outcome = isWhole(record) ? verdictOf(record) : "incomplete";
  saveJournal(journal);
  return record;
}

export function isWhole(record: PhaseRecord): boolean {
  return record.status === "complete" && !(record.phase === "build" && record.fixes.some(({ broke }) => broke));
}

async function withinToday({ repo, config, cap, log }: ContextOptions) {
  if (fits(cap, FREE)) return cap;
  const left = sumCosts([limitOf(config, "daily"), scale(takenToday(await listJournals(repo)), -1), cap]);
  const allowed = lesser(cap, { usd: Math.max(0, left.usd), tokens: Math.max(0, left.tokens) });
  if (!fits(scale(cap, 0.99), allowed))
    log(`Today's budget has room for only ${describeCost(allowed)}. budget.dailyUsd and budget.dailyTokens set it.`);
  return allowed;
}

function outcomeOf(record: PhaseRecord): Entry["outcome"] {
  if (record.status !== "complete") return record.status;
  if (passed(record)) return "passed";
  return record.phase === "plan" ? "questions" : record.phase === "review" ? "blocked" : "failed";
}
