import type { Config } from "../../core/config.ts";
import { dataUnless, type Hub, PAGE } from "../../github/hub.ts";
import { CONTROL_WORKFLOW, WORK_WORKFLOW } from "../../github/names.ts";
import { shipJobFault } from "../../github/ship-job.ts";
import { mayNotDeployWith } from "../../phases/ship/secrets.ts";
import { envOf, jobUsingUs, levelOf } from "../ci/workflows.ts";
import type { Survey } from "../survey.ts";
import { among, fail, orPass, RESTORE, type Result, warn } from "./result.ts";

export function checkShipJob({ ours }: Survey, { ship }: Config): Result[] {
  if (!ship) return [];
  const [work, control] = [WORK_WORKFLOW, CONTROL_WORKFLOW].map((name) => ours.find(({ file }) => file === name));
  const job = work?.jobs.ship;
  const unbound = shipJobFault(job, ship.environment);
  if (!work || !job || unbound) return [fail(unbound ?? "", RESTORE)];
  const env = envOf(work, job);
  const unset = ship.secrets.filter((name) => !(name in env));
  const keys = [...new Set([...Object.keys(env), ...ship.secrets])].filter(mayNotDeployWith);
  const mayWrite = ["actions", "checks", "contents", "deployments", "issues", "pull-requests", "statuses"].some(
    (scope) => levelOf(work, job, scope) > 1,
  );
  const controller = control && jobUsingUs(control);
  const faults = among(
    mayWrite && fail("The ship job holds a write token, beside your code.", RESTORE),
    keys.length > 0 && fail(`The ship job gets ${keys.join(", ")}.`, "Give keys to the model job alone."),
    unset.length > 0 && fail(`The ship job does not set ${unset.join(", ")}, which ship.secrets names.`, RESTORE),
    controller &&
      !work.jobs.wake?.needs.includes("ship") &&
      fail("The wake job does not wait for the ship job.", 'Add ship to its "needs".'),
    controller &&
      levelOf(control, controller, "deployments") < 2 &&
      warn("The control job cannot record Deployments.", 'Add "deployments: write" under its "permissions".'),
  );
  return orPass(faults, `The ship job is bound to the environment ${ship.environment}.`);
}

/** GitHub would make a missing environment by itself, open to every branch. */
export async function checkEnvironment({ api, at }: Hub, { ship }: Config): Promise<Result[]> {
  if (!ship) return [];
  const { environment: name, secrets } = ship;
  const where = { ...at, environment_name: name };
  const limit = "Under Settings, Environments, limit it to the default branch.";
  const environment = await dataUnless([404], api.rest.repos.getEnvironment(where));
  if (!environment) return [fail(`There is no environment named ${name}.`, `Create it. ${limit}`)];
  const held = await api.paginate(api.rest.actions.listEnvironmentSecrets, { ...where, ...PAGE });
  const absent = secrets.filter((secret) => !held.some((each) => each.name === secret.toUpperCase()));
  const faults = among(
    !environment.deployment_branch_policy && fail(`Any branch may use the environment ${name} and its secrets.`, limit),
    absent.length > 0 &&
      warn(
        `The environment ${name} does not hold ${absent.join(", ")}.`,
        `Any branch can read a repository's secret. Use "gh secret set NAME --env ${name}".`,
      ),
  );
  return orPass(faults, `The environment ${name} holds the deploy's secrets, and not every branch may use it.`);
}
