import { appendFile, writeFile } from "node:fs/promises";
import { phaseCap } from "../core/cost.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { firstJob, type ReviewInputs } from "../core/job.ts";
import { passed, type ReviewRecord, type Tier } from "../core/record.ts";
import { createContext } from "../phases/context.ts";
import { runPhase } from "../phases/run.ts";
import { mergeBase, resolveCommit, snapshotWorkingTree } from "../repo/commits.ts";
import { git } from "../repo/git.ts";
import { reviewMarkdown } from "../report/review-comment.ts";
import { toSarif } from "../report/sarif.ts";
import { printable, reviewText } from "../report/terminal.ts";
import { EXIT } from "./exit.ts";
import { log, openLocal } from "./local.ts";
import { saveRecord } from "./store.ts";

const formats = {
  text: reviewText,
  json: (record: ReviewRecord) => JSON.stringify(record, null, 2),
  markdown: (record: ReviewRecord) => printable(reviewMarkdown(record)),
  sarif: (record: ReviewRecord) => JSON.stringify(toSarif(record), null, 2),
};

interface Flags {
  base?: string;
  head?: string;
  pr?: string;
  tier?: Tier;
  models: boolean;
  model?: string[];
  config?: string;
  format: keyof typeof formats;
  output?: string;
}

export async function review(given: Flags): Promise<number> {
  const pull = given.pr === undefined ? undefined : await (await import("./pull-change.ts")).fetchPull(given.pr);
  const flags = pull ? { ...given, base: pull.base, head: pull.head } : given;
  const local = await openLocal(flags);
  const { repo, baseTip, config } = local;
  const commit = await resolveCommit(repo, flags.head ?? "HEAD");
  const [base, head] = await Promise.all([
    mergeBase(repo, baseTip, commit),
    flags.head === undefined ? snapshotWorkingTree(repo, commit) : commit,
  ]);
  const { output } = flags;
  // Tried first, so that a wrong path is found before anything is spent.
  if (output !== undefined) await appendFile(output, "").catch(explainOutputFault);

  const intent = await git(repo, [
    "log",
    "--no-show-signature",
    "--no-merges",
    "--max-count=20",
    "--format=%B",
    `${base}..${commit}`,
  ]);
  const inputs: ReviewInputs = {
    phase: "review",
    base,
    head,
    intent: pull?.intent ?? intent,
    floor: "low",
    depth: flags.models ? flags.tier : "rules",
  };
  const context = createContext({
    repo,
    config,
    cap: phaseCap(config, "review"),
    sandbox: true,
    chosen: flags.model,
    log,
  });
  const record = await runPhase(firstJob("local", inputs, config), context);

  const text = `${formats[flags.format](record)}\n`;
  if (output) await writeFile(output, text).catch(explainOutputFault);
  else process.stdout.write(text);
  if (record.error && (output || flags.format !== "text")) log(record.error);
  // Only a whole review of a real commit can serve `gate`, and a quick look must not replace one.
  if (head === commit && record.fullDepth && record.status === "complete") await saveRecord(local, record);
  if (record.status !== "complete") return EXIT.incomplete;
  return passed(record) ? EXIT.passed : EXIT.blocked;
}

function explainOutputFault(error: unknown): never {
  throw new UserError(`The file given to --output cannot be written: ${messageOf(error)}`);
}
