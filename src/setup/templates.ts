import { readFile } from "node:fs/promises";
import {
  type Document,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import type { ShipConfig } from "../core/ship-config.ts";
import { asFilter } from "../core/triggers.ts";
import { packagedFile } from "../repo/built.ts";
import { fileOf, PROVIDERS, type Template } from "./choices.ts";
import type { Runner } from "./ci/runner.ts";
import { parseWorkflow } from "./ci/workflows.ts";

export const YAML_STYLE = { lineWidth: 0, flowCollectionPadding: false };

export interface Filling {
  provider: keyof typeof PROVIDERS;
  branch: string;
  /** The names of the workflows whose end the gate may wait for. */
  watched: string[];
  runner: Runner;
  ship?: ShipConfig;
}

export function readTemplate(template: Template): Promise<string> {
  return readFile(packagedFile(`templates/${fileOf(template)}`), "utf8");
}

export async function fillTemplate(template: Template, filling: Filling): Promise<string> {
  const document = parseKeepingComments(await readTemplate(template));
  await { work: fillWork, control: fillControl, review: fillReview, signal() {} }[template](document, filling);
  return document.toString(YAML_STYLE);
}

/** The library would move the comment in `key: # comment` to a line of its own. */
function parseKeepingComments(source: string): Document {
  const document = parseDocument(source);
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isCollection(value) || !source.startsWith(": #", key.range?.[1])) return;
      key.comment = value.commentBefore;
      value.commentBefore = null;
    },
  });
  return document;
}

function fillWork(document: Document, { runner: { steps, services, env }, ship }: Filling): void {
  for (const id of ["model", "check"]) {
    const job = document.getIn(["jobs", id]) as YAMLMap;
    const list = job.get("steps") as YAMLSeq;
    const ours = ourStep(job);
    for (const [name, value] of Object.entries(env)) {
      if (!ours.has("env")) ours.set("env", document.createNode({}));
      ours.setIn(["env", name], value);
    }
    if (Object.keys(services).length > 0) job.items.splice(-1, 0, document.createPair("services", services));
    if (steps.length === 0) continue;
    list.commentBefore = " The toolchain of your CI. Keep `model` and `check` alike, and run none of your code here.";
    list.items.unshift(...steps.map((step) => document.createNode(step)));
  }
  if (ship) addShipJob(document, ship);
}

/** It is the `check` job with its toolchain, bound to the environment and given that one's secrets. */
function addShipJob(document: Document, { environment, secrets }: ShipConfig): void {
  const jobs = document.get("jobs") as YAMLMap;
  const { if: _, services: _services, steps, ...rest } = (jobs.get("check") as YAMLMap).toJS(document);
  const env = Object.fromEntries(secrets.map((name) => [name, `\${{ secrets.${name} }}`]));
  const job = document.createPair("ship", {
    if: "github.event.client_payload.phase == 'ship'",
    // GitHub's own Deployment would name the branch's tip, and not the commit that is deployed.
    environment: { name: environment, deployment: false },
    ...rest,
    "timeout-minutes": 180,
    steps: steps.map(({ env: own, ...step }: Record<string, unknown>) =>
      step.id === "pullproof"
        ? { ...step, "timeout-minutes": 170, env: secrets.length > 0 ? env : undefined }
        : { ...step, env: own },
    ),
  });
  const commentBefore = " Deploys what the gate merged, one commit at a time. It has no model keys.";
  Object.assign(job.key, { spaceBefore: true, commentBefore });
  jobs.items.splice(-1, 0, job);
  (jobs.getIn(["wake", "needs"]) as YAMLSeq).add("ship");
}

async function fillControl(document: Document, { branch, watched, ship }: Filling): Promise<void> {
  const replace = (path: string[], names: string[]) => {
    const list = document.getIn(path) as YAMLSeq;
    list.items = names.map((name) => document.createNode(asFilter(name)));
  };
  const signal = parseWorkflow(fileOf("signal"), await readTemplate("signal"));
  if (ship) document.setIn(["jobs", "control", "permissions", "deployments"], "write");
  replace(["on", "push", "branches"], [branch]);
  replace(["on", "workflow_run", "workflows"], [...new Set([signal.name, ...watched])]);
}

function fillReview(document: Document, { provider }: Filling): void {
  const { secret, variables } = PROVIDERS[provider];
  const from = (context: string) => (name: string) => [name, `\${{ ${context}.${name} }}`];
  const env = Object.fromEntries([from("secrets")(secret), ...variables.map(from("vars"))]);
  ourStep(document.getIn(["jobs", "review"]) as YAMLMap).set("env", document.createNode(env));
}

function ourStep(job: YAMLMap): YAMLMap {
  const steps = job.get("steps");
  const found =
    isSeq(steps) && steps.items.find((step) => isMap(step) && String(step.get("uses")).startsWith("pullproof/"));
  if (!isMap(found)) throw new Error("A workflow template has no Pullproof step.");
  return found;
}
