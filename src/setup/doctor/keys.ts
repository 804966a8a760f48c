import type { Config } from "../../core/config.ts";
import { type Hub, PAGE } from "../../github/hub.ts";
import { WORK_WORKFLOW } from "../../github/names.ts";
import { environmentOf } from "../../github/ship-job.ts";
import { envOf, isOurs, type Job, jobUsingUs } from "../ci/workflows.ts";
import type { Survey } from "../survey.ts";
import type { Repository } from "./github.ts";
import { lineUp } from "./models.ts";
import { fail, pass, type Result, unchecked } from "./result.ts";

/** Stands for a value that GitHub does not show. It passes for a key and for an address, and nothing is sent to it. */
const HIDDEN = "https://hidden.invalid";
const VARIABLES_PAGE = { per_page: 30 };

const referenceIn = (value: unknown) =>
  /^\$\{\{\s*((?:secrets|vars)\.\w+)\s*\}\}$/.exec(String(value))?.[1]?.toUpperCase();
const nameIn = (reference: string) => reference.replace(/^\w+\./, "");

export async function checkAppKey(hub: Hub, repository: Repository, job: Job): Promise<Result[]> {
  const environment = environmentOf(job);
  if (!environment)
    return [
      fail(
        "The control job has no environment, so any branch could read its App key.",
        "Move the key to an environment that only the default branch may use.",
      ),
    ];
  const stored = await readStored(hub, repository, environment);
  const references = Object.values(job.steps.find(isOurs)?.with ?? {}).flatMap((value) => referenceIn(value) ?? []);
  const absent = references
    .filter((reference) => reference !== "SECRETS.GITHUB_TOKEN" && !stored.has(reference))
    .map(nameIn);
  return [
    absent.length > 0
      ? fail(`The control job lacks ${absent.join(", ")}.`, `Set that in the environment ${environment}.`)
      : pass("The control job has its App key."),
    unchecked(
      `whether only the default branch may use the environment ${environment}.`,
      "Look under Settings, Environments.",
    ),
  ];
}

/** Which models the workflow would get, from the names of the secrets and the values of the variables. */
export async function checkKeys(hub: Hub, repository: Repository, { ours }: Survey, config: Config): Promise<Result[]> {
  const workflow = ours.find(({ file }) => file === WORK_WORKFLOW) ?? ours.find(jobUsingUs);
  if (!workflow) return [unchecked("the secrets, since no workflow calls a model.")];
  const job = workflow.jobs.model ?? jobUsingUs(workflow);
  const stored = await readStored(hub, repository, environmentOf(job));
  const used = new Set<string>();
  const env = Object.entries(envOf(workflow, job)).map(([name, value]) => {
    const reference = referenceIn(value);
    if (!reference) return [name, String(value).includes("${{") ? HIDDEN : String(value)];
    if (stored.has(reference)) used.add(nameIn(reference));
    return [name, stored.get(reference)];
  });
  const given = Object.fromEntries(env);
  if (given.PULLPROOF_MODELS === HIDDEN)
    return [unchecked("the workflow's models, since PULLPROOF_MODELS is not a plain variable.")];
  const { models, results } = lineUp(config, given);
  if (models.length === 0)
    return results.map(({ text }) =>
      fail(`On GitHub: ${text}`, `Use "gh secret set NAME", and see that ${workflow.file} passes it on.`),
    );
  return [
    pass(`${workflow.file} gets its models${used.size > 0 ? ` from ${[...used].join(", ")}` : ""}.`),
    unchecked("whether the stored keys are valid. GitHub shows them to no one."),
    ...results,
  ];
}

/** By `SECRETS.NAME` or `VARS.NAME`. The narrowest scope comes last, and wins. */
async function readStored(
  { api, at }: Hub,
  { owner }: Repository,
  environment_name?: string,
): Promise<Map<string, string>> {
  const { actions } = api.rest;
  const isShared = owner.type === "Organization";
  const [secrets, variables] = await Promise.all([
    Promise.all([
      isShared ? api.paginate(actions.listRepoOrganizationSecrets, { ...at, ...PAGE }) : [],
      api.paginate(actions.listRepoSecrets, { ...at, ...PAGE }),
      environment_name ? api.paginate(actions.listEnvironmentSecrets, { ...at, ...PAGE, environment_name }) : [],
    ]),
    Promise.all([
      isShared ? api.paginate(actions.listRepoOrganizationVariables, { ...at, ...VARIABLES_PAGE }) : [],
      api.paginate(actions.listRepoVariables, { ...at, ...VARIABLES_PAGE }),
      environment_name
        ? api.paginate(actions.listEnvironmentVariables, { ...at, ...VARIABLES_PAGE, environment_name })
        : [],
    ]),
  ]);
  return new Map([
    ...secrets.flat().map(({ name }) => [`SECRETS.${name}`, HIDDEN] as const),
    ...variables.flat().map(({ name, value }) => [`VARS.${name}`, value] as const),
  ]);
}
