import { existsSync } from "node:fs";
import path from "node:path";
import { costOf } from "../core/cost.ts";
import { count } from "../core/text.ts";
import { openRepo } from "../repo/commits.ts";
import { printable } from "../report/terminal.ts";
import { describeCost } from "../report/words.ts";
import { type Journal, listJournals, spentIn, takenToday, transcriptFile } from "./journal.ts";
import { log } from "./local.ts";

export async function runs(flags: { format: "text" | "json" }): Promise<void> {
  const journals = await listJournals(await openRepo(process.cwd()));
  const shown = journals.map(summarise);
  if (flags.format === "json") return console.log(JSON.stringify(shown, null, 2));
  if (shown.length === 0) return log("No run or review has been made in this repository.");
  const today = `Spent or reserved today (UTC): ${describeCost(takenToday(journals))}.`;
  console.log(printable([...shown.map(runText), today].join("\n\n")));
}

function summarise(journal: Journal) {
  const { folder, kind, title, startedAt, outcome, branch = null, entries } = journal;
  const transcript = transcriptFile(journal);
  return {
    id: path.basename(folder),
    ...{ kind, title, startedAt, outcome, branch },
    cost: spentIn(entries),
    phases: entries.map(({ phase, outcome, startedAt, durationMs, spend }) => ({
      phase,
      outcome,
      startedAt,
      durationMs,
      spend,
    })),
    transcript: existsSync(transcript) ? transcript : null,
  };
}

function runText({ kind, title, startedAt, outcome, branch, cost, phases, transcript }: ReturnType<typeof summarise>) {
  const rows = phases.map(({ phase, outcome, durationMs, spend }) => {
    const paid = spend.requests > 0 ? `  ${count(spend.requests, "request")}, ${describeCost(costOf(spend))}` : "";
    return `${phase.padEnd(7)}${outcome.padEnd(12)}${(durationMs / 1000).toFixed(1).padStart(6)} s${paid}`;
  });
  return [
    `${startedAt.slice(0, 16).replace("T", " ")} ${kind} ${title}: ${outcome}, ${describeCost(cost)}`,
    ...rows,
    branch && `Branch: ${branch}`,
    transcript && `Transcript: ${transcript}`,
  ]
    .filter(Boolean)
    .join("\n  ");
}
