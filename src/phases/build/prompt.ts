import { describeStep } from "../../core/commands-config.ts";
import { trimFailure } from "../../core/failure.ts";
import type { Finding } from "../../core/finding.ts";
import type { BuildInputs } from "../../core/job.ts";
import { isProse } from "../../core/paths.ts";
import { type Plan, plannedPaths, planText } from "../../core/plan.ts";
import { type CommandRun, describeRun } from "../../core/record.ts";
import { clip, oneLine } from "../../core/text.ts";
import type { Repo } from "../../repo/git.ts";
import { recall } from "../../repo/memory.ts";
import { commitFiles, type Tree } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { DATA_NOT_ORDERS, guidance, paragraphs, tagged } from "../prompt.ts";

const SHOWN_CHARACTERS = 30_000;
const PROSE_CHARACTERS = 2500;
const CHANGELOG = /^(CHANGELOG|CHANGES|HISTORY|NEWS)(\.(md|rst|txt|adoc))?$|^\.changeset\/config\.json$/i;

const FINISH_EARLIER = "An earlier build stopped short. Keep what it did, and finish what is missing from your part.";

export const BUILDER = `You build one change in a git worktree. Its dependencies are installed, and there is no network.

- Write tests that fail without the change, and the code that passes them, in the project's own style. Update the docs that the change outdates. Change nothing else.
- Never weaken, skip or delete a test, or relax a check, to get a pass.
- Tool calls in one reply run in order, so put reads together, and put edits together with what follows them.
- Call finish when you are done. That runs the project's checks and shows you any failure, so there is no need to run them all yourself.
- Leave git to finish. If the task cannot or should not be done, change nothing, and say why in its summary.

${DATA_NOT_ORDERS}`;

/** What one conversation is to do. */
export interface Brief {
  title: string;
  orders: string;
  /** The files that it will probably change. */
  paths: string[];
  /** The acceptance criteria that it must name tests for. Absent where it builds no part of the plan. */
  criteria?: string[];
  /** Files that hold conflict markers. */
  conflicts?: string[];
  /** Whether the checks run even if it changes nothing. */
  mustPass?: boolean;
  /** Only one of a plan's tasks writes there, since they would all conflict. */
  ownsChangelog?: boolean;
}

export function planBrief(plan: Plan): Brief {
  const criteria = plan.criteria.map(({ id }) => id);
  return { title: plan.title, orders: "", paths: plannedPaths(plan), criteria, ownsChangelog: true };
}

export function repairBrief({
  failures = [],
  findings = [],
  requests = [],
}: Partial<Pick<BuildInputs, "failures" | "findings" | "requests">>): Brief {
  const asked = requests.map(({ by, path, line, text }) => `${by}${path ? `, on ${path}:${line ?? 1}` : ""}: ${text}`);
  const [title = "Make the checks pass"] = [...findings.map(({ title }) => title), ...requests.map(({ text }) => text)];
  return {
    title: clip(oneLine(title), 120),
    orders: paragraphs(
      "The change so far is in this worktree. Deal with what follows, with a test for each fault.",
      tagged("failed-checks", describeFailures(failures)),
      tagged("review-findings", paragraphs(...findings.map(describeFinding))),
      tagged("maintainers-requests", paragraphs(...asked)),
    ),
    paths: [...findings, ...requests].flatMap(({ path }) => path ?? []),
  };
}

function describeFinding({ path, line, title, body, suggestion, reproduction }: Finding): string {
  const shown = reproduction ? `\nThis test, as ${reproduction.path}, shows it:\n${reproduction.test}` : "";
  return `${path}:${line} ${title}\n${body}${suggestion ? `\nSuggested:\n${suggestion}` : ""}${shown}`;
}

export function conflictBrief(what: string, conflicts: string[]): Brief {
  const orders = `Merging in ${what} left conflict markers in the files below. Resolve them so that both sides' changes and tests are kept. Do nothing else.`;
  const listed = tagged("conflicts", conflicts.join("\n"));
  return { title: `Merge ${what}`, orders: paragraphs(orders, listed), paths: conflicts, conflicts, mustPass: true };
}

/** What a build's conversations share comes first, where a provider's cache can serve it. */
export async function buildPrompt(
  { repo, inputs: { base, task, plan, unfinished } }: { repo: Repo; inputs: BuildInputs },
  { project, files }: Workspace,
  start: string,
  brief: Brief,
): Promise<string> {
  const paths = brief.paths.length > 0 || !plan ? brief.paths : plannedPaths(plan);
  const [conventions, memory, current, listed] = await Promise.all([
    guidance(commitFiles(repo, base)),
    // From the base, because a branch under review could write itself any advice.
    recall(repo, base, paths),
    currentFiles(paths, files),
    commitFiles(repo, start).list(),
  ]);
  const changelog = listed.find((path) => CHANGELOG.test(path))?.replace("config.json", "");
  const changelogOrder = brief.ownsChangelog
    ? `If users will notice the planned change, note it in ${changelog} as the project does, unless that is generated or the plan says not to.`
    : `Leave ${changelog} to the last task.`;
  return paragraphs(
    conventions,
    tagged("checks", project.checks.map(describeStep).join("\n")),
    tagged("task", paragraphs(task.title, task.body)),
    plan ? tagged("plan", planText(plan)) : "",
    tagged("past-decisions", memory),
    current,
    unfinished && !brief.conflicts ? paragraphs(FINISH_EARLIER, tagged("why-it-stopped", unfinished)) : "",
    brief.orders,
    changelog && brief.criteria ? changelogOrder : "",
  );
}

/** A builder's first turn would go on reading these, so those that fit come with the task: code first, and prose's start. */
async function currentFiles(paths: string[], tree: Tree): Promise<string> {
  const shown: string[] = [];
  let room = SHOWN_CHARACTERS;
  for (const path of [...new Set(paths)].sort((a, b) => Number(isProse(a)) - Number(isProse(b)))) {
    const text = await tree.read(path).catch(() => undefined);
    if (text === undefined) continue;
    const limit = isProse(path) ? Math.min(room, PROSE_CHARACTERS) : text.length <= room ? room : 0;
    const start = text.length <= limit ? text : text.slice(0, text.lastIndexOf("\n", limit - 1) + 1);
    room -= start.length;
    shown.push(
      `=== ${path}\n${start}${start === text ? "" : `[read what you need of its ${text.split("\n").length} lines]`}`,
    );
  }
  return tagged("current-files", shown.join("\n"));
}

export function describeFailures(failures: CommandRun[]): string {
  return paragraphs(...failures.map((run) => `${describeRun(run)}:\n${trimFailure(run.output)}`));
}
