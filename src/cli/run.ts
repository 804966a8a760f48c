import type { Decision } from "../core/decide.ts";
import { UserError } from "../core/errors.ts";
import type { Facts } from "../core/facts.ts";
import { metricLine, metricNamedIn } from "../core/metric.ts";
import { formatPlanFile } from "../core/plan-file.ts";
import { digest, shellQuote } from "../core/text.ts";
import { findRoster } from "../models/roster.ts";
import { git } from "../repo/git.ts";
import { requireSandbox } from "../repo/sandbox/choose.ts";
import { maskAlso } from "../repo/secrets.ts";
import { criteriaReasons } from "../report/criteria.ts";
import { experimentText } from "../report/experiment.ts";
import { printable } from "../report/printable.ts";
import { gateText, reasonsText } from "../report/terminal.ts";
import { describeCost } from "../report/words.ts";
import { slug } from "./branches.ts";
import { drive } from "./drive.ts";
import { EXIT } from "./exit.ts";
import { closeOnFault, saveJournal, spentIn } from "./journal.ts";
import { openLocal, type WorkFlags } from "./local.ts";
import { log } from "./log.ts";
import { requireFreePath } from "./output-file.ts";
import { readPlanFile, writePlanFile } from "./plan-file.ts";
import { openRun } from "./resume.ts";
import { showReasons } from "./show.ts";

interface Flags extends WorkFlags {
  base: string;
  planOnly?: boolean;
  output?: string;
  plan?: string;
  metric?: string;
  feedback?: string;
  fresh?: boolean;
}

export async function run(words: string | undefined, flags: Flags): Promise<number> {
  if (words !== undefined && flags.plan !== undefined) throw new UserError("Give a task or --plan, not both.");
  const file = flags.plan === undefined ? undefined : await readPlanFile(flags.plan);
  const request = withMetric((file?.request ?? words ?? "").trim(), flags.metric);
  const [title = "", ...body] = request.split(/\r?\n/);
  if (!title) throw new UserError('Say what to do, as in: pullproof run "Add a --quiet flag".');
  if (flags.output !== undefined) await requireFreePath(flags.output);
  const local = await openLocal(flags);
  const { repo, baseTip: start, config } = local;
  findRoster(config, flags.model);
  maskAlso(config.mask);
  if (flags.sandbox) await requireSandbox();
  else log("Running the project's code with no sandbox.");
  if (flags.base === "HEAD" && (await git(repo, ["status", "--porcelain"])))
    log("Starting from HEAD, without your uncommitted changes.");

  const text = { title, body: body.join("\n").trim(), textHash: digest(request) };
  if (metricNamedIn(text) !== undefined && (file || flags.planOnly))
    throw new UserError("An experiment has no plan file. Run it without --plan, --plan-only and --output.");
  const task = { ...text, given: file?.plan, start, branch: slug(title), remote: false };
  const journal = await openRun(repo, task, flags);
  const { decision, facts } = await closeOnFault(journal, drive({ ...local, flags, task, journal }));
  const outcome = outcomeOf(decision, flags);
  saveJournal({ ...journal, outcome });

  const plan = decision.plan?.plan;
  if (plan && outcome === "planned") {
    const written = await writePlanFile(repo, formatPlanFile(plan, request), task.branch, flags.output);
    const command = ["pullproof", "run", "--plan", written, ...sameFlags(flags, start)].map(shellQuote);
    console.log(printable(`The plan is written. Edit it if you like, and build it with:\n  ${command.join(" ")}`));
  } else if (plan && outcome === "questions") {
    const remedy = 'Run the same command with --feedback "<your answers>".';
    const children = plan.questions.map((text) => ({ state: "wait" as const, text }));
    await showReasons(reasonsText([{ state: "wait", text: "The plan has open questions.", remedy, children }]));
  } else {
    await showEvidence(facts, decision);
    if (outcome !== "passed")
      console.log(
        `The same command tries again from here${journal.branch ? ", with any commit that you add to the branch" : ""}.`,
      );
  }
  console.log(`Spent ${describeCost(spentIn(journal.entries))}.`);
  console.log(journal.branch ? printable(`The work is on the branch ${journal.branch}`) : "No branch was made.");
  return EXIT[outcome === "planned" ? "passed" : outcome === "questions" ? "incomplete" : outcome];
}

function withMetric(request: string, metric: string | undefined): string {
  if (metric === undefined) return request;
  const [title, ...body] = request.split("\n");
  return [title || `Improve ${metric}`, metricLine(metric), ...body].join("\n");
}

async function showEvidence({ attempts }: Facts, { gate, holds, plan, check }: Decision): Promise<void> {
  const builds = attempts.flatMap(({ record }) => (record?.phase === "build" ? record : []));
  const experiment = builds.findLast((build) => build.experiment)?.experiment;
  if (experiment) await showReasons(printable(experimentText(experiment)));
  await showReasons(gate ? gateText(gate, holds) : reasonsText(holds));
  if (plan?.plan && gate) await showReasons(reasonsText(criteriaReasons(plan.plan, builds, check)));
}

function outcomeOf({ plan: planned, gate, check, review }: Decision, { planOnly }: Flags) {
  if (planned?.plan?.questions.length) return "questions";
  if (planned?.plan && planOnly) return "planned";
  if (gate?.state === "pass") return "passed";
  if (gate?.state === "wait") return "incomplete";
  return check?.status === "complete" && review?.status === "complete" ? "blocked" : "incomplete";
}

/** Those that the plan was made with, for the command that builds it. */
function sameFlags({ base, config, model = [], sandbox }: Flags, start: string): string[] {
  return [
    ...(base === "HEAD" ? [] : ["--base", start]),
    ...(config === undefined ? [] : ["--config", config]),
    ...model.flatMap((name) => ["--model", name]),
    ...(sandbox ? [] : ["--no-sandbox"]),
  ];
}
