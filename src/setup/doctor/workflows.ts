import type { Config } from "../../core/config.ts";
import { admitsBranch, isListed } from "../../core/triggers.ts";
import { CONTROL_WORKFLOW, WORK_WORKFLOW } from "../../github/names.ts";
import { isOwnCredential } from "../../repo/secrets.ts";
import { fileOf, type Template, WAYS } from "../choices.ts";
import { reportsOnPulls } from "../ci/required.ts";
import { actionOf, envOf, isOurs, jobUsingUs, levelOf, parseWorkflow, type Workflow } from "../ci/workflows.ts";
import { installedWay, pushWorkflows, type Survey, surplus } from "../survey.ts";
import { readTemplate } from "../templates.ts";
import { among, fail, orPass, RESTORE, type Result, unchecked, warn } from "./result.ts";

export async function checkWorkflows(survey: Survey, config: Config): Promise<Result[]> {
  const way = installedWay(survey);
  const broken = survey.unreadable.map(({ file, cause }) =>
    file.startsWith("pullproof-")
      ? fail(`${file} cannot be read. ${cause}`, RESTORE)
      : unchecked(`${file}, which cannot be read. ${cause}`),
  );
  if (!way) return [...broken, warn("No workflow runs Pullproof, so only the CLI works.", 'Run "pullproof init".')];
  const own = WAYS[way].map(async (template) => {
    const file = fileOf(template);
    // Only the one-step review may go by any name.
    const workflow = template === "review" ? survey.ours[0] : survey.ours.find((each) => each.file === file);
    if (!workflow)
      return among(
        !survey.unreadable.some((each) => each.file === file) && fail(`${file} is missing.`, 'Run "pullproof init".'),
      );
    const faults = [
      ...compare(template, workflow, parseWorkflow(file, await readTemplate(template))),
      ...(file === WORK_WORKFLOW ? workFaults(workflow, config) : []),
      ...(file === CONTROL_WORKFLOW ? controlFaults(workflow, survey, config) : []),
    ];
    return orPass(faults, `${workflow.file} has the triggers and permissions that it needs.`);
  });
  const twice = surplus(survey, way).map((file) =>
    warn(`${file} handles each pull request a second time.`, "Delete it."),
  );
  return [...broken, ...(await Promise.all(own)).flat(), ...twice];
}

function compare(kind: Template, workflow: Workflow, template: Workflow): Result[] {
  const { file } = workflow;
  const triggers = Object.entries(template.triggers).flatMap(([event, wanted]) => {
    const filters = workflow.triggers[event];
    const absent = filters
      ? (wanted?.types ?? []).filter((type) => filters.types?.includes(type) === false)
      : undefined;
    const what = absent ? `${event} (${absent.join(", ")})` : event;
    return among(
      absent?.length !== 0 && (kind === "review" ? warn : fail)(`${file} does not run on ${what}.`, RESTORE),
    );
  });
  const jobs = Object.entries(template.jobs).flatMap(([id, wanted]) => {
    const job = kind === "work" ? workflow.jobs[id] : (jobUsingUs(workflow) ?? Object.values(workflow.jobs)[0]);
    if (!job || (kind === "work" && (job.name ?? id) !== id)) return [fail(`${file} has no job named ${id}.`, RESTORE)];
    const lacking = Object.entries(wanted.permissions ?? template.permissions ?? {})
      .filter(([scope]) => levelOf(workflow, job, scope) < levelOf(template, wanted, scope))
      .map(([scope, level]) => `${scope}: ${level}`);
    return among(
      lacking.length > 0 &&
        fail(`${file}: the ${id} job lacks ${lacking.join(", ")}.`, 'Add that under its "permissions".'),
    );
  });
  return [
    ...triggers,
    ...jobs,
    ...among(
      kind === "work" &&
        workflow["run-name"] !== template["run-name"] &&
        fail(`${file} has another run-name, so none of its records would count.`, RESTORE),
      template["cache-mode"] !== undefined &&
        workflow["cache-mode"] !== template["cache-mode"] &&
        warn(
          `${file} can write the cache that every branch reads.`,
          `Set "cache-mode: ${template["cache-mode"]}" at its top.`,
        ),
    ),
  ];
}

/** No job may hold two of: a write token, model keys, and code that runs outside the sandbox. */
function workFaults(workflow: Workflow, { sandbox }: Config): Result[] {
  return (["model", "check"] as const).flatMap((id) => {
    const job = workflow.jobs[id];
    if (!job) return [];
    const where = `${workflow.file}: the ${id} job`;
    const env = envOf(workflow, job);
    const keys = Object.keys(env).filter(isOwnCredential);
    const unset = sandbox.env.filter((name) => !(name in env));
    const keepsToken = job.steps.some(
      (step) => actionOf(step) === "actions/checkout" && String(step.with["persist-credentials"]) !== "false",
    );
    const isOpen = String(job.steps.find(isOurs)?.with.sandbox) === "false";
    return among(
      /write/.test(JSON.stringify(job.permissions ?? workflow.permissions ?? "write")) &&
        fail(`${where} may hold a write token, beside your code.`, RESTORE),
      id === "check" &&
        keys.length > 0 &&
        fail(`${where} gets ${keys.join(", ")}.`, "Give keys to the model job alone."),
      id === "model" &&
        isOpen &&
        warn(`${where} runs your code with no sandbox, beside the model keys.`, 'Remove "sandbox: false".'),
      keepsToken && warn(`${where} leaves its token in a checkout.`, 'Set "persist-credentials: false".'),
      unset.length > 0 &&
        warn(
          `${where} does not set ${unset.join(", ")}, which sandbox.env names.`,
          'Set it under the "env" of the Pullproof step.',
        ),
    );
  });
}

function controlFaults({ file, triggers }: Workflow, survey: Survey, { merge }: Config): Result[] {
  const { ours, theirs, branch } = survey;
  const unheard = [...new Set([...ours, ...theirs])]
    .filter((other) => other.file !== file && reportsOnPulls(other, branch))
    .filter(({ name }) => !isListed(triggers.workflow_run?.workflows ?? [], name))
    .map(({ name }) => `"${name}"`);
  const skipped = pushWorkflows(survey);
  return among(
    triggers.push &&
      !admitsBranch(triggers.push, branch) &&
      fail(`${file} does not run on pushes to ${branch}.`, `Name ${branch} under on.push.branches.`),
    unheard.length > 0 &&
      warn(
        `${file} does not hear when ${unheard.join(", ")} ends, so the gate can wait for hours.`,
        "Add it to on.workflow_run.workflows, with a \\ before any of + * ? ! [ ].",
      ),
    skipped.length > 0 &&
      !merge.skipPushWorkflows &&
      merge.mode !== "never" &&
      warn(
        `A merge with the workflow's token would not start ${skipped.join(", ")}, so Pullproof leaves merging to you.`,
        "Give the control workflow an App key, or set merge.skipPushWorkflows.",
      ),
  );
}
