import { describeStep } from "../core/commands-config.ts";
import { CONFIG_PATHS, type Config } from "../core/config.ts";
import { UserError } from "../core/errors.ts";
import { defaultConfig, parseConfig } from "../core/parse-config.ts";
import { LABEL, WORKFLOWS } from "../github/names.ts";
import { findConfigFile, workingText } from "../repo/config-file.ts";
import { type Choices, fileOf, PROVIDERS, WAYS } from "./choices.ts";
import { reportsOnPulls, requiredNames } from "./ci/required.ts";
import { runnerFor } from "./ci/runner.ts";
import { suggestShip } from "./ship.ts";
import { MANUAL, starterConfig } from "./starter-config.ts";
import { findCommands, keyedControl, pushWorkflows, type Survey, surplus } from "./survey.ts";
import { fillTemplate } from "./templates.ts";

/** What `init` would do, as a value. */
export interface Proposal {
  /** With `adds`, the text is the file's own with that merged in, and so may replace it. */
  files: { path: string; text: string; adds?: string }[];
  /** What was detected. */
  found: string[];
  notes: string[];
  /** What only the user can do. */
  todo: string[];
}

export const OPEN_PULLS_SETTING =
  'Under Settings, Actions, General, turn on "Allow GitHub Actions to create and approve pull requests".';

export async function propose(survey: Survey, choices: Choices): Promise<Proposal> {
  const { repo, branch, theirs } = survey;
  const { way, provider } = choices;
  const existing = await findConfigFile(workingText(repo));
  const config = existing ? parseConfig(existing.text, existing.path) : defaultConfig;
  const [project, runner] = await Promise.all([findCommands(repo, config), runnerFor(repo, theirs)]);
  const { names: ci, leftOut } = requiredNames(theirs, branch);
  const watched = theirs.filter((workflow) => reportsOnPulls(workflow, branch)).map(({ name }) => name);
  const hasChecks = !(project instanceof UserError);
  const suggested = config.ship ? undefined : await suggestShip(repo);
  const configText = starterConfig(choices, { ci, runner, hasChecks, ship: suggested?.text });
  const configPath = existing?.path ?? `${CONFIG_PATHS[0]}`;
  const workflows = WAYS[way].map(async (template) => ({
    path: `${WORKFLOWS}/${fileOf(template)}`,
    text: await fillTemplate(template, { provider, branch, watched, runner, ship: config.ship }),
  }));
  const files = [...(await Promise.all(workflows)), { path: configPath, text: configText }];
  if (way === "review") return { files, found: [], notes: [], todo: todo(survey, choices) };

  const listed = (title: string, items: string[]) => (items.length > 0 ? [`${title}: ${items.join(", ")}`] : []);
  return {
    files,
    found: [
      `Default branch: ${branch}`,
      ...listed("Checks", hasChecks ? project.checks.map(describeStep) : []),
      ...listed("CI that tests every pull request", ci),
      ...listed(
        "Toolchain",
        runner.steps.map(({ uses }) => uses ?? "apt packages"),
      ),
      ...listed("Services", Object.keys(runner.services)),
    ],
    notes: [
      ...survey.unreadable.map(({ file, cause }) => `${file} cannot be read, so nothing is taken from it. ${cause}`),
      ...leftOut,
      ...(existing && ci.length > 0 && config.merge.ci.length === 0
        ? [`Name that CI under merge.ci in ${configPath}, or Pullproof runs the tests a second time.`]
        : []),
      ...runner.notes,
      ...(suggested
        ? [`Pullproof can deploy each merge with ${suggested.tools}. That is off: see ${MANUAL}/ship.md`]
        : []),
      ...(way === "workflows" && !keyedControl(survey) ? tokenLimits(survey, choices, config, watched) : []),
      ...(choices.selfApprove === false && !config.merge.selfApprove
        ? [
            "You seem to work alone. Your own pull requests will wait for another writer's approval, unless you set merge.selfApprove.",
          ]
        : []),
    ],
    todo: [
      ...(hasChecks ? [] : [project.message]),
      ...(existing ? lacking(config, parseConfig(configText, configPath), configPath) : []),
      ...shipTodo(config, choices),
      ...todo(survey, choices),
    ],
  };
}

/** What GitHub does not let a workflow's own token set off. */
function tokenLimits(survey: Survey, choices: Choices, config: Config, watched: string[]): string[] {
  const skipped = pushWorkflows(survey).join(", ");
  const outcome =
    choices.skipPushWorkflows || config.merge.skipPushWorkflows
      ? "merge.skipPushWorkflows accepts that."
      : "Until you set merge.skipPushWorkflows, it leaves the merge to you.";
  const limits = [
    watched.length > 0 &&
      "On pull requests that Pullproof opens with the workflow's token, CI waits until a writer approves the run.",
    skipped && `A merge by Pullproof with that token will not start ${skipped}. ${outcome}`,
  ].filter((line) => typeof line === "string" && line !== "") as string[];
  return limits.length > 0
    ? [...limits, `An App's key lifts these limits: ${MANUAL}/app.md#workflows-with-an-apps-key`]
    : [];
}

/** A config that is already there is never rewritten, so what it lacks is left to its owner. */
function lacking(config: Config, proposed: Config, path: string): string[] {
  const missing = (key: string, has: unknown[], wants: unknown[]) => {
    const absent = wants.filter((item) => !has.includes(item));
    return absent.length > 0 ? [`Add ${absent.join(", ")} to ${key} in ${path}.`] : [];
  };
  return [
    ...(["selfApprove", "skipPushWorkflows"] as const).flatMap((key) =>
      proposed.merge[key] && !config.merge[key] ? [`Set merge.${key} to true in ${path}.`] : [],
    ),
    ...missing("sandbox.ports", config.sandbox.ports, proposed.sandbox.ports),
    ...missing("sandbox.env", config.sandbox.env, proposed.sandbox.env),
  ];
}

function shipTodo({ ship }: Config, { way }: Choices): string[] {
  if (!ship) return [];
  return [
    `Create the environment ${ship.environment}, and limit it to the default branch.`,
    ...ship.secrets.map((name) => `Add the secret ${name}: gh secret set ${name} --env ${ship.environment}`),
    ...(way === "app" ? ['Give the App the permission "Deployments: write".'] : []),
  ];
}

function todo(survey: Survey, { way, provider }: Choices): string[] {
  const { secret, variables } = PROVIDERS[provider];
  const twice = surplus(survey, way);
  const steps = {
    workflows: keyedControl(survey) ? [] : [OPEN_PULLS_SETTING],
    app: ['Install the App on this repository. "pullproof register" makes it, and "pullproof serve" runs it.'],
    review: [],
  };
  return [
    `Add the secret ${secret}${provider === "compatible" ? ", if the endpoint takes a key" : ""}: gh secret set ${secret}`,
    ...variables.map((name) => `Add the variable ${name}: gh variable set ${name}`),
    ...steps[way],
    ...(twice.length > 0 ? [`Delete ${twice.join(", ")}, or each pull request is handled twice.`] : []),
    `Commit these files to ${survey.branch}, and push. Then open a pull request${way === "review" ? "" : `, or give an issue the label "${LABEL}"`}.`,
  ];
}
