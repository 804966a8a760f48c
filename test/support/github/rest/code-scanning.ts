import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { refuse } from "../refusal.ts";
import { apiUrl } from "../views.ts";
import { describeErrors } from "./schemas.ts";

const GZIPPED_LIMIT = 10 * 1024 * 1024;
const DESCRIPTION_LIMIT = 1024;

export const codeScanningRoutes = {
  "POST /repos/{owner}/{repo}/code-scanning/sarifs": {
    needs: "security_events:write",
    handle(hub, { body: { commit_sha: commit, ref, sarif: encoded }, violate }) {
      if (!hub.settings.codeScanning) {
        refuse(403, "Code Security must be enabled for this repository to use code scanning.");
      }
      if (!hub.git.has("commit", commit)) refuse(404, "commit not found");
      if (!hub.git.tip(ref)) refuse(404, `ref '${ref}' not found in this repository`);
      // Callers tend to shrug off a failed upload, so these are violations as well.
      const reject = (problem) => {
        violate(problem);
        refuse(400, `Invalid SARIF upload: ${problem}`);
      };
      if (!isOnRef(hub, commit, ref)) reject(`${commit} is not a commit of ${ref}`);
      const sarif = decode(encoded) ?? reject("sarif is not JSON, gzipped, then in base64");
      const problem = sarifProblem(sarif);
      if (problem) reject(problem);
      hub.sarifs.push({ ref, commit, sarif });
      const id = randomUUID();
      return { id, url: apiUrl(hub, `code-scanning/sarifs/${id}`) };
    },
  },
};

/** What the 2.1.0 schema or Code Scanning's own rules have against this log, if anything. */
export function sarifProblem(sarif) {
  return schemaProblem(sarif) ?? codeScanningProblems(sarif).next().value;
}

function isOnRef(hub, commit, ref) {
  const [, number, kind] = ref.match(/^refs\/pull\/(\d+)\/(head|merge)$/) ?? [];
  if (!number) return hub.git.isAncestor(commit, ref);
  const { head, pastHeads } = hub.issues[number - 1].pull;
  const paired = kind === "head" ? commit : hub.git.readCommit(commit).parents[1];
  return [head, ...pastHeads].includes(paired);
}

function decode(encoded) {
  const gzipped = Buffer.from(encoded, "base64");
  if (gzipped.length > GZIPPED_LIMIT) refuse(413, "The SARIF file is too large");
  try {
    return JSON.parse(gunzipSync(gzipped).toString());
  } catch {
    return undefined;
  }
}

let validate;
function schemaProblem(sarif) {
  // One of the schema's patterns is not valid in Unicode mode.
  const options = { strict: false, unicodeRegExp: false, inlineRefs: false, code: { optimize: false } };
  validate ??= addFormats(new Ajv(options)).compile(
    JSON.parse(readFileSync(new URL("../sarif.schema.json", import.meta.url), "utf8")),
  );
  return validate(sarif) ? undefined : describeErrors(validate.errors);
}

function* codeScanningProblems({ $schema, runs }) {
  if (!$schema) yield "$schema is required";
  if (runs.length === 0 || runs.length > 20) yield "there must be 1 to 20 runs";
  const categories = runs.map((run) => `${run.tool.driver.name} ${run.automationDetails?.id?.replace(/[^/]*$/, "")}`);
  if (new Set(categories).size < runs.length) yield "two runs have the same tool and category";
  for (const { tool, results } of runs) {
    const { name, rules } = tool.driver;
    if (!name || !rules || !results) yield "a run needs tool.driver.name, tool.driver.rules and results";
    if (rules.length > 25_000 || results.length > 25_000) yield "a run has too many rules or results";
    for (const rule of rules) yield* ruleProblems(rule);
    for (const result of results) yield* resultProblems(result, rules);
  }
}

function* ruleProblems({ id, shortDescription, fullDescription, help, properties = {} }) {
  for (const [name, message] of Object.entries({ shortDescription, fullDescription, help })) {
    if (!message?.text) yield `rule ${id} needs ${name}.text`;
    if (name !== "help" && message.text.length > DESCRIPTION_LIMIT) yield `rule ${id} has too long a ${name}`;
  }
  if (properties.tags?.length > 20) yield `rule ${id} has more than 20 tags`;
  if (typeof (properties["security-severity"] ?? "") !== "string")
    yield `rule ${id}: security-severity is not a string`;
}

function* resultProblems({ ruleId, message, locations, partialFingerprints }, rules) {
  const { artifactLocation, region } = locations?.[0]?.physicalLocation ?? {};
  if (ruleId && !rules.some(({ id }) => id === ruleId)) yield `a result names the unknown rule ${ruleId}`;
  if (!message.text) yield "a result needs message.text";
  if (!artifactLocation?.uri || /^(\/|\w+:)/.test(artifactLocation.uri)) yield "a result needs a relative location";
  if (!region?.startLine) yield "a result needs region.startLine";
  if (!partialFingerprints?.primaryLocationLineHash) yield "a result needs partialFingerprints.primaryLocationLineHash";
}
