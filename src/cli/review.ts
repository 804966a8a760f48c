import { appendFile, mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { BASELINE_PATH, formatBaseline } from "../core/baseline.ts";
import { phaseCap } from "../core/cost.ts";
import { explainAs } from "../core/errors.ts";
import { firstJob, type ReviewInputs } from "../core/job.ts";
import { passed, type ReviewRecord, type Tier } from "../core/record.ts";
import { count, shellQuote, shortId } from "../core/text.ts";
import { createContext } from "../phases/context.ts";
import { estimateReview } from "../phases/review/estimate.ts";
import { runPhase } from "../phases/run.ts";
import { emptyCommit, findCommit, mergeBase, resolveCommit, snapshotWorkingTree } from "../repo/commits.ts";
import { git, type Repo } from "../repo/git.ts";
import { stagedChange } from "../repo/staged.ts";
import { commitFiles } from "../repo/tree.ts";
import { estimateText } from "../report/estimate.ts";
import { printable } from "../report/printable.ts";
import { reviewMarkdown } from "../report/review-comment.ts";
import { reviewText } from "../report/terminal.ts";
import type { Titled } from "../report/words.ts";
import { EXIT } from "./exit.ts";
import { contextOptions, type Local, openLocal } from "./local.ts";
import { log } from "./log.ts";
import { openNotes } from "./notes.ts";
import { performAlone } from "./perform.ts";
import { withProgress } from "./progress.ts";
import { reviewFor } from "./show.ts";
import { saveRecord } from "./store.ts";

const formats = {
  text: reviewText,
  json: (record: ReviewRecord) => JSON.stringify({ ...record, notes: undefined }, null, 2),
  markdown: (record: ReviewRecord) => printable(reviewMarkdown(record)),
  sarif: async (record: ReviewRecord) => JSON.stringify((await import("../report/sarif.ts")).toSarif(record), null, 2),
};

const explainOutputFault = explainAs("The file given to --output cannot be written");

interface Flags {
  base?: string;
  head?: string;
  pr?: string;
  staged?: boolean;
  all?: boolean;
  updateBaseline?: boolean;
  reproduce?: boolean;
  sandbox: boolean;
  estimate?: boolean;
  fresh?: boolean;
  sarif?: string[];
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
  const local = await openLocal(flags.all ? { ...flags, base: flags.base ?? flags.head ?? "HEAD" } : flags);
  const { repo, config } = local;
  const [{ subject, ...change }, notebook] = await Promise.all([
    localChange(local, flags),
    flags.models ? openNotes(repo) : undefined,
  ]);
  const { output } = flags;
  // Tried first, so that a wrong path or a missing sandbox is found before anything is spent.
  if (output !== undefined) await appendFile(output, "").catch(explainOutputFault);
  if (flags.reproduce && flags.sandbox) await (await import("../repo/sandbox/choose.ts")).requireSandbox();

  const inputs: ReviewInputs = {
    phase: "review",
    floor: "low",
    depth: flags.models ? flags.tier : "rules",
    mayRun: flags.reproduce && !pull?.fromFork,
    imported:
      flags.sarif &&
      (await (await import("../rules/sarif.ts")).readSarifFiles(flags.sarif, commitFiles(repo, change.head))),
    notes: flags.fresh ? [] : notebook?.notes,
    ...change,
    intent: pull?.intent ?? change.intent,
  };
  const cap = phaseCap(config, "review");
  const options = { ...contextOptions(local, flags, cap), keep: notebook?.keep };
  if (flags.estimate) {
    const estimate = await estimateReview(inputs, createContext(options));
    console.log(flags.format === "json" ? JSON.stringify(estimate, null, 2) : estimateText(estimate));
    return EXIT.passed;
  }
  const job = firstJob("local", inputs, config);
  // The journal is for work that may spend, and an empty change must not be listed as one that passed.
  const record =
    flags.models && change.base !== change.head
      ? await performAlone(job, options, subject)
      : await withProgress("review", () => runPhase(job, createContext(options)));

  const isShown = flags.format === "text" && output === undefined;
  const titled = { ...record, subject };
  const text = `${await (isShown ? reviewFor(process.stdout, titled, repo) : formats[flags.format](titled))}\n`;
  if (output) await writeFile(output, text).catch(explainOutputFault);
  else process.stdout.write(text);
  if (record.error && !isShown) log(record.error);
  if (record.status !== "complete") return EXIT.incomplete;
  if (record.files.length === 0 && !flags.all && !flags.staged && !pull) log(await otherWays(repo, flags));
  if (flags.updateBaseline) return writeBaseline(repo, record);
  // Only a whole review of a real commit can serve `gate`, and a quick look must not replace one.
  if (!subject && record.fullDepth) await saveRecord(local, record);
  return passed(record) ? EXIT.passed : EXIT.blocked;
}

/** For an empty change, which usually means that the work is already on the base. */
async function otherWays(repo: Repo, { head }: Flags): Promise<string> {
  const last = `${head ?? "HEAD"}~1`;
  const hasParent = await findCommit(repo, last);
  const ways = [
    head !== undefined && "Uncommitted work: leave out --head",
    hasParent &&
      `The last commit:  pullproof review --base ${shellQuote(last)}${head ? ` --head ${shellQuote(head)}` : ""}`,
    "Another branch:   pullproof review --head BRANCH",
    "Every file:       pullproof review --all --estimate",
  ];
  return [`${head ?? "The working tree"} adds nothing to the base. Did you mean one of these?`, ...ways]
    .filter(Boolean)
    .join("\n  ");
}

type Change = Titled<Pick<ReviewInputs, "base" | "head" | "intent" | "whole">>;

async function localChange({ repo, baseTip }: Local, flags: Flags): Promise<Change> {
  if (flags.staged) return { ...(await stagedChange(repo)), intent: "", subject: "the staged changes" };
  const commit = await resolveCommit(repo, flags.head ?? "HEAD");
  const [base, head] = await Promise.all([
    flags.all ? emptyCommit(repo) : mergeBase(repo, baseTip, commit),
    flags.head === undefined ? snapshotWorkingTree(repo, commit) : commit,
  ]);
  const tree = head === commit ? shortId(head) : "the working tree";
  if (flags.all)
    return {
      base,
      head,
      intent: "",
      whole: flags.updateBaseline ? "afresh" : "new findings",
      subject: `all of ${tree}`,
    };
  const intent = await git(repo, [
    "log",
    "--no-show-signature",
    "--no-merges",
    "--max-count=20",
    "--format=%B",
    `${base}..${commit}`,
  ]);
  return { base, head, intent, subject: head === commit ? undefined : `${tree} against ${shortId(base)}` };
}

async function writeBaseline({ dir }: Repo, { findings }: ReviewRecord): Promise<number> {
  const file = path.join(dir, BASELINE_PATH);
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, formatBaseline(findings));
  log(`Wrote ${count(findings.length, "finding")} to ${BASELINE_PATH}. Commit it.`);
  return EXIT.passed;
}
