import { costOf, FREE, sumCosts } from "../core/cost.ts";
import { type Decision, decide, type Step } from "../core/decide.ts";
import { UserError } from "../core/errors.ts";
import type { Facts } from "../core/facts.ts";
import { digest, oneLine, shortId } from "../core/text.ts";
import { findRoster } from "../models/roster.ts";
import { createContext } from "../phases/context.ts";
import { runPhase } from "../phases/run.ts";
import { requireSandbox } from "../repo/bubblewrap.ts";
import { findCommit } from "../repo/commits.ts";
import { git, type Repo } from "../repo/git.ts";
import { gateText, printable, reasonsText, recordText } from "../report/terminal.ts";
import { describeCost } from "../report/words.ts";
import { EXIT } from "./exit.ts";
import { log, openLocal } from "./local.ts";
import { openNotes } from "./notes.ts";
import { saveRecord } from "./store.ts";

interface Flags {
  base: string;
  model?: string[];
  config?: string;
  sandbox: boolean;
}

/** Drives the same `decide` and phases as the controller, with a local branch in place of a pull request. */
export async function run(text: string, flags: Flags): Promise<number> {
  const [title = "", ...body] = text.trim().split(/\r?\n/);
  if (!title) throw new UserError('Say what to do, as in: pullproof run "Add a --quiet flag".');
  const local = await openLocal(flags);
  const { repo, baseTip: start, config } = local;
  findRoster(config, flags.model);
  if (flags.sandbox) await requireSandbox();
  else log("Running the project's code with no sandbox.");
  if (flags.base === "HEAD" && (await git(repo, ["status", "--porcelain"])))
    log("Starting from HEAD, without your uncommitted changes.");

  const branch = await freeBranchName(repo, title);
  const task = { title, body: body.join("\n").trim(), textHash: digest(text), start, branch, remote: false };
  const facts: Facts = { subject: "local", config, task, attempts: [], commands: [], spentToday: FREE };

  async function apply(step: Step): Promise<void> {
    if (step.kind === "commit") {
      await git(repo, ["update-ref", `refs/heads/${branch}`, step.build.head, facts.change?.head ?? ""]);
      log(`commit: ${shortId(step.build.head)} on ${branch}`);
      facts.change = { head: step.build.head, mergeBase: start, baseTip: start };
    } else if (step.kind === "run") {
      log(`${step.job.phase}: started`);
      const { notes, keep } = await openNotes(repo);
      const record = await runPhase(
        step.job.phase === "review" ? { ...step.job, notes } : step.job,
        createContext({
          repo,
          config,
          cap: step.cap,
          sandbox: flags.sandbox,
          chosen: flags.model,
          installed: repo,
          keep,
          log,
        }),
      );
      await saveRecord(local, record);
      log(recordText(record));
      facts.attempts.push({
        phase: record.phase,
        key: record.key,
        state: "recorded",
        record,
        cost: costOf(record.spend),
        retryMark: 0,
      });
    }
  }

  let decision = decide(facts);
  for (; decision.steps.length > 0; decision = decide(facts)) await Promise.all(decision.steps.map(apply));

  const { gate, holds } = decision;
  console.log(gate ? gateText(gate, holds) : reasonsText(holds));
  console.log(`Spent ${describeCost(sumCosts(facts.attempts.map(({ cost }) => cost)))}.`);
  console.log(facts.change ? printable(`The work is on the branch ${branch}`) : "No branch was made.");
  return exitCode(decision);
}

function exitCode({ gate, check, review }: Decision): number {
  if (gate?.state === "pass") return EXIT.passed;
  return check?.status === "complete" && review?.status === "complete" ? EXIT.blocked : EXIT.incomplete;
}

async function freeBranchName(repo: Repo, title: string): Promise<string> {
  const words = oneLine(
    title
      .normalize("NFKD")
      .toLowerCase()
      .replace(/\p{M}/gu, "")
      .replace(/[^a-z0-9]+/g, " "),
  ).split(" ");
  // Git cannot keep a branch and a folder of branches under one name.
  const prefix = (await findCommit(repo, "refs/heads/pullproof")) ? "pullproof-" : "pullproof/";
  const name = `${prefix}${words.slice(0, 6).join("-").slice(0, 50) || "task"}`;
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? name : `${name}-${number}`;
    if (!(await findCommit(repo, `refs/heads/${candidate}`))) return candidate;
  }
}
