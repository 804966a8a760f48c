import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { explainAs, messageOf, UserError } from "../core/errors.ts";
import { openRepo } from "../repo/commits.ts";
import type { Repo } from "../repo/git.ts";
import { printable } from "../report/printable.ts";
import { describeCost, describeMoment, describeSpendBriefly } from "../report/words.ts";
import { type Journal, listJournals, recordOf, spentIn, takenToday, transcriptFile } from "./journal.ts";
import { log } from "./log.ts";
import { storePath } from "./store.ts";

interface Flags {
  format: "text" | "json";
  html?: boolean;
  output?: string;
}

const PAGE_RUNS = 20;
const NONE_YET = "No run or review has been made in this repository.";

export async function runs(id: string | undefined, flags: Flags): Promise<void> {
  const repo = await openRepo(process.cwd());
  const journals = await listJournals(repo);
  const chosen = journals.filter(({ folder }) => id === undefined || path.basename(folder) === id);
  if (id !== undefined && chosen.length === 0)
    throw new UserError(`No run has the id "${id}". "pullproof runs" lists them.`);
  if (flags.html) return writePage(repo, chosen, flags.output);
  const shown = chosen.map(summarise);
  if (flags.format === "json") return console.log(JSON.stringify(shown, null, 2));
  if (shown.length === 0) return log(NONE_YET);
  const today = `Spent or reserved today (UTC): ${describeCost(takenToday(journals))}.`;
  console.log(printable([...shown.map(runText), today].join("\n\n")));
}

/** A terminal is given the page's address, since nobody wants to read HTML there. */
async function writePage(repo: Repo, journals: Journal[], output: string | undefined): Promise<void> {
  if (journals.length === 0) throw new UserError(`${NONE_YET} Try "pullproof review" first.`);
  const newest = await Promise.all(journals.slice(-PAGE_RUNS).toReversed().map(withRecords));
  const page = (await import("../report/page/page.tsx")).runsPage(newest, journals.length - newest.length);
  if (output === undefined && !process.stdout.isTTY) return void process.stdout.write(page);
  const file = output ?? (await storePath(repo, "runs.html"));
  await writeFile(file, page).catch(explainAs("The page cannot be written"));
  console.log(pathToFileURL(file).href);
}

async function withRecords(journal: Journal) {
  const phases = journal.entries.map(async (entry) => {
    // A later try of a killed phase has the same key, and the record is that one's.
    const isLast = entry === journal.entries.findLast(({ key }) => key === entry.key);
    const record = isLast ? await recordOf(journal, entry).catch((error) => void log(messageOf(error))) : undefined;
    return { ...entry, record: record && { ...record, subject: journal.subject } };
  });
  return { ...summarise(journal), phases: await Promise.all(phases) };
}

function summarise(journal: Journal) {
  const { folder, kind, title, startedAt, outcome, branch = null, entries } = journal;
  const transcript = transcriptFile(journal);
  return {
    id: path.basename(folder),
    ...{ kind, title, startedAt, outcome, branch },
    cost: spentIn(entries),
    phases: entries.map(({ phase, outcome, startedAt, durationMs, spend, byModel }) => ({
      phase,
      outcome,
      startedAt,
      durationMs,
      spend,
      byModel,
    })),
    transcript: existsSync(transcript) ? transcript : null,
  };
}

function runText(run: ReturnType<typeof summarise>): string {
  const { id, kind, title, startedAt, outcome, branch, cost, phases, transcript } = run;
  const rows = phases.map(({ phase, outcome, durationMs, spend }) => {
    const paid = spend.requests > 0 ? `  ${describeSpendBriefly(spend)}` : "";
    return `${phase.padEnd(7)}${outcome.padEnd(12)}${(durationMs / 1000).toFixed(1).padStart(6)} s${paid}`;
  });
  return [
    `${describeMoment(startedAt)} ${kind} ${title}: ${outcome}, ${describeCost(cost)}`,
    ...rows,
    `Id: ${id}`,
    branch && `Branch: ${branch}`,
    transcript && `Transcript: ${transcript}`,
  ]
    .filter(Boolean)
    .join("\n  ");
}
