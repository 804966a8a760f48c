import type { Config } from "../core/config.ts";
import { asUserError, type UserError } from "../core/errors.ts";
import { admitsBranch } from "../core/triggers.ts";
import { CONTROL_WORKFLOW, SIGNAL_WORKFLOW, WORK_WORKFLOW } from "../github/names.ts";
import { findCommit, USUAL_BRANCHES } from "../repo/commits.ts";
import { gitLine, type Repo, tryGit } from "../repo/git.ts";
import { describeProject, type Project, requireChecks } from "../repo/project.ts";
import { commitFiles } from "../repo/tree.ts";
import { fileOf, WAYS, type Way } from "./choices.ts";
import { isOurs, type Job, jobUsingUs, readWorkflows, type Workflow } from "./ci/workflows.ts";

/** What `init` and `doctor` both read from the working tree. */
export interface Survey {
  repo: Repo;
  branch: string;
  ours: Workflow[];
  theirs: Workflow[];
  unreadable: { file: string; cause: string }[];
}

export async function survey(repo: Repo, branch?: string): Promise<Survey> {
  const { workflows, unreadable } = await readWorkflows(repo);
  const isOwn = (workflow: Workflow) => workflow.file === SIGNAL_WORKFLOW || jobUsingUs(workflow) !== undefined;
  return {
    repo,
    branch: branch ?? (await defaultBranch(repo)),
    ours: workflows.filter(isOwn),
    // One that has the review among other jobs is the project's too.
    theirs: workflows.filter((workflow) => !isOwn(workflow) || !workflow.file.startsWith("pullproof-")),
    unreadable,
  };
}

async function defaultBranch(repo: Repo): Promise<string> {
  const { failed, stdout } = await tryGit(repo, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
  if (!failed) return stdout.trim().replace("refs/remotes/origin/", "");
  for (const ref of USUAL_BRANCHES) if (await findCommit(repo, ref)) return ref.replace("origin/", "");
  return (await gitLine(repo, ["branch", "--show-current"])) || "main";
}

export function installedWay({ ours, unreadable }: Survey): Way | undefined {
  const has = (name: string) => [...ours, ...unreadable].some(({ file }) => file === name);
  if (has(CONTROL_WORKFLOW) || has(SIGNAL_WORKFLOW)) return "workflows";
  if (has(WORK_WORKFLOW)) return "app";
  return ours.length > 0 ? "review" : undefined;
}

/** Our workflows that belong to another way of installing. */
export function surplus({ ours }: Survey, way: Way): string[] {
  const wanted = WAYS[way].map(fileOf);
  return ours.map(({ file }) => file).filter((file) => file.startsWith("pullproof-") && !wanted.includes(file));
}

/** The commands of the last commit, or why it has none. */
export async function findCommands(repo: Repo, config: Config): Promise<Project | UserError> {
  const head = (await findCommit(repo, "HEAD")) ?? (await gitLine(repo, ["mktree"], { input: "" }));
  return describeProject(commitFiles(repo, head), config).then(requireChecks).catch(asUserError);
}

/** The control job, if it acts as an App. What it does then starts other workflows. */
export function keyedControl({ ours }: Survey): Job | undefined {
  const jobs = Object.values(ours.find(({ file }) => file === CONTROL_WORKFLOW)?.jobs ?? {});
  return jobs.find(({ steps }) => steps.some((step) => isOurs(step) && step.with["app-key"]));
}

/** Those that a merge by the control workflow would not start. */
export function pushWorkflows(survey: Survey): string[] {
  const { theirs, branch } = survey;
  if (keyedControl(survey)) return [];
  return theirs.filter(({ triggers }) => admitsBranch(triggers.push, branch)).map(({ file }) => file);
}

/** By the recent history. People use several addresses, and seldom several names. */
export async function hasSoleAuthor(repo: Repo): Promise<boolean> {
  const { stdout } = await tryGit(repo, ["log", "--no-show-signature", "--max-count=200", "--format=%aN"]);
  return new Set(stdout.split("\n").filter((name) => name && !/\[bot\]$|^Pullproof$/.test(name))).size === 1;
}
