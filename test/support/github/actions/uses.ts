import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { zipSync } from "fflate";
import { parse } from "yaml";
import { timestamp } from "../hub.ts";
import { interpolate, WorkflowError } from "./expressions.ts";

const ACTIONS = {
  "pullproof/pullproof": runActionUnderTest,
  "actions/checkout": checkout,
  "actions/upload-artifact": uploadArtifact,
  "actions/setup-node": () => true,
};

/** Whether the step passed. */
export function useAction(tools, uses, inputs) {
  const [name, version] = uses.split("@");
  if (!version || !ACTIONS[name]) throw new WorkflowError(`the fake cannot run ${uses}`);
  return ACTIONS[name](tools, inputs);
}

function checkInputs(action, inputs, known) {
  const unknown = Object.keys(inputs).find((name) => !known.includes(name));
  if (unknown) throw new WorkflowError(`${action} has no input \`${unknown}\` here`);
}

function runActionUnderTest({ hub, contexts, exec }, inputs) {
  if (!hub.actionDir) throw new WorkflowError("startGitHub was given no actionDir");
  const manifest = parse(readFileSync(join(hub.actionDir, "action.yml"), "utf8"));
  const declared = manifest.inputs ?? {};
  checkInputs("action.yml", inputs, Object.keys(declared));
  const variables = Object.entries(declared).map(([name, input]) => [
    `INPUT_${name.replaceAll(" ", "_").toUpperCase()}`,
    inputs[name] ?? interpolate(input.default, contexts),
  ]);
  return exec([process.execPath, resolve(hub.actionDir, manifest.runs.main)], {
    extraEnv: Object.fromEntries(variables),
  });
}

const CHECKOUT_SCRIPT = `
url=$1 header=$2 ref=$3 depth=$4 persist=$5
git init --quiet --initial-branch=main .
git config remote.origin.url "$url"
git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'
if [ "$depth" = 0 ]; then set -- "$ref" '+refs/heads/*:refs/remotes/origin/*'; else set -- --depth "$depth" "$ref"; fi
GIT_TERMINAL_PROMPT=0 git -c http.extraHeader="$header" fetch --quiet origin "$@"
git checkout --quiet --force --detach FETCH_HEAD
if [ "$persist" != false ]; then git config http.extraHeader "$header"; fi`;

function checkout({ hub, contexts: { github }, workspace, exec }, inputs) {
  checkInputs("actions/checkout", inputs, ["ref", "path", "token", "fetch-depth", "persist-credentials"]);
  const { ref, path = "", token = github.token, "fetch-depth": depth = "1", "persist-credentials": persist } = inputs;
  const cwd = resolve(workspace, path);
  mkdirSync(cwd, { recursive: true });
  const header = `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`;
  const args = [`${hub.url}/${github.repository}`, header, ref || github.sha, depth, persist ?? "true"];
  return exec(["bash", "--norc", "-ec", CHECKOUT_SCRIPT, "checkout", ...args], { cwd });
}

function uploadArtifact({ hub, run, workspace, log }, inputs) {
  const known = ["name", "path", "overwrite", "if-no-files-found", "include-hidden-files", "retention-days"];
  checkInputs("actions/upload-artifact", inputs, known);
  const fail = (message) => {
    log(`::error::${message}`);
    return false;
  };
  const name = inputs.name || "artifact";
  const path = inputs.path?.trim();
  if (!path) return fail("Input required and not supplied: path");
  if (/[\n*?]/.test(path)) throw new WorkflowError("the fake uploads only one file or folder, without patterns");
  if (/["\\/:<>|*?\r\n]/.test(name)) return fail(`The artifact name is not valid: ${name}`);

  const files = filesAt(resolve(workspace, path), inputs["include-hidden-files"] === "true");
  if (Object.keys(files).length === 0) {
    log(`::warning::No files were found with the provided path: ${path}`);
    return inputs["if-no-files-found"] !== "error";
  }
  const earlier = hub.artifacts.findIndex((artifact) => artifact.run === run && artifact.name === name);
  if (earlier >= 0 && inputs.overwrite !== "true") return fail(`An artifact named ${name} already exists on this run`);
  if (earlier >= 0) hub.artifacts.splice(earlier, 1);
  hub.artifacts.push({ id: hub.nextId(), name, run, files, zip: zipSync(files), createdAt: timestamp() });
  return true;
}

function filesAt(path, includeHidden) {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) return {};
  const candidates = found.isFile()
    ? [[basename(path), path]]
    : readdirSync(path, { recursive: true }).map((name) => [name, join(path, name)]);
  return Object.fromEntries(
    candidates
      .filter(([name, file]) => statSync(file).isFile() && (includeHidden || !/(^|\/)\./.test(name)))
      .map(([name, file]) => [name, readFileSync(file)]),
  );
}
