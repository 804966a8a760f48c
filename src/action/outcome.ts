import { setOutput, summary } from "@actions/core";
import { type PhaseRecord, passed } from "../core/record.ts";
import { clipMiddle } from "../core/text.ts";
import { block } from "../report/markdown.ts";
import { reviewMarkdown } from "../report/review-comment.ts";
import { recordText } from "../report/terminal.ts";
import { describeSpend, verdictOf } from "../report/words.ts";

/** GitHub drops a job summary over 1 MiB, and a character can take three bytes. */
const MAX_SUMMARY_CHARACTERS = 100_000;

/** The job's summary and outputs. Outputs hold only numbers and our own words, so they are safe in a later step's script. */
export async function showOutcome(record: PhaseRecord, markdown = summaryOf(record)): Promise<void> {
  const { usd, unpricedTokens, inputTokens, outputTokens } = record.spend;
  setOutput("verdict", verdictOf(record));
  setOutput("cost-usd", unpricedTokens > 0 ? "" : usd.toFixed(4));
  setOutput("tokens", inputTokens + outputTokens);
  if (record.phase === "review") {
    setOutput("findings", record.findings.length);
    setOutput("blocking", record.findings.filter(({ blocking }) => blocking).length);
  }
  await summary.addRaw(markdown, true).write();
}

function summaryOf(record: PhaseRecord): string {
  if (record.phase === "review") return reviewMarkdown(record);
  return [
    `### ${passed(record) ? "✅" : "❌"} Pullproof ${record.phase}: ${verdictOf(record)}`,
    block(clipMiddle(recordText(record), MAX_SUMMARY_CHARACTERS)),
    ...(record.spend.requests > 0 ? [`Spent ${describeSpend(record.spend)}.`] : []),
  ].join("\n\n");
}
