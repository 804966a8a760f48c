// Takes fixtures/till from a labelled issue to a merge, on the fake GitHub. `--workflows` does it without the App.
import { execaSync } from "execa";
import { ModelError } from "../../src/core/errors.ts";
import { defaultConfig } from "../../src/core/parse-config.ts";
import { findRoster } from "../../src/models/roster.ts";
import { sandboxProblem } from "../../src/repo/sandbox/choose.ts";
import { install } from "../support/install.ts";
import { startModel } from "../support/model.ts";
import { bumpyScript, ISSUE } from "../support/till.ts";
import { narrator, say } from "./narrate.ts";

const MODEL_VARIABLE =
  /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE_GENERATIVE_AI|AZURE|PULLPROOF)_(\w*(API_KEY|BASE_URL)|MODEL\w+|RESOURCE_NAME|OPENAI_ENDPOINT)$|^AWS_(REGION|BEARER_TOKEN_BEDROCK)$/;

function stop(message) {
  console.error(message);
  process.exit(1);
}

function realModels() {
  try {
    return [
      ...new Set(
        findRoster(defaultConfig)
          .reviewers("high", 3)
          .map(({ name }) => name),
      ),
    ];
  } catch (error) {
    const isNamed = process.env.PULLPROOF_MODELS || process.env.PULLPROOF_BASE_URL;
    return error instanceof ModelError && !isNamed ? undefined : stop(error.message);
  }
}

const models = realModels();
const noSandbox = await sandboxProblem();
if (models && noSandbox) stop(`A real model's code runs only in the sandbox, and ${noSandbox}.`);
const scripted = models ? undefined : await startModel(bumpyScript());
const modelEnv =
  scripted?.env ?? Object.fromEntries(Object.entries(process.env).filter(([name]) => MODEL_VARIABLE.test(name)));
const way = process.argv.includes("--workflows") ? "workflows" : "app";

console.log(`GitHub:  a fake one on loopback, with ${way === "app" ? "the App" : "the three workflows"} installed`);
console.log(
  `Model:   ${models ? `real: ${models.join(", ")}` : "scripted, since no model is configured. The checks and all else are real."}`,
);
console.log(`Sandbox: ${noSandbox ? `none, which only the scripted demo allows: ${noSandbox}.` : "bubblewrap"}\n`);

function editWorkflow(text) {
  const unlisted = Object.keys(modelEnv).filter((name) => !text.includes(` ${name}:`));
  const withEnv = text.replace(
    /^( +)ANTHROPIC_API_KEY:/m,
    (line, indent) => `${unlisted.map((name) => `${indent}${name}: \${{ secrets.${name} }}\n`).join("")}${line}`,
  );
  return noSandbox ? withEnv.replace(/^( +)mode: work$/gm, "$&\n$1sandbox: false") : withEnv;
}

let narrate = () => {};
const { github, app, settle, close } = await install({
  way,
  modelEnv,
  editWorkflow,
  onEvent: ({ type }) => type === "request" || narrate(),
});
narrate = narrator(github);
const maintainer = github.as("maintainer");

try {
  const issue = await maintainer.openIssue(ISSUE);
  await maintainer.label(issue, "pullproof");
  say("maintainer", `labelled #${issue}: ${ISSUE.title}`);

  // The maintainer does only what Pullproof's comment asks for, and only when that is an approval.
  let comment;
  for (const given = new Set(); ; ) {
    await settle();
    narrate();
    const [pull] = github.pulls();
    comment = (pull ?? github.issue(issue)).comments.find(({ author }) => author.endsWith("[bot]"))?.body ?? "";
    const [command] = /\/pullproof approve \w+/.exec(comment) ?? [];
    if (pull?.merged || !command || given.has(command) || comment.includes("❌")) break;
    given.add(command);
    say("pullproof", `waits for a writer to approve the ${pull ? "pull request" : "plan"}`);
    say("maintainer", command);
    await maintainer.comment(pull?.number ?? issue, command);
  }

  const [pull] = github.pulls();
  if (pull?.merged) {
    console.log(
      `\nThe merge commit:\n\n${execaSync("git", ["log", "-1", "--format=%B", pull.mergeSha], { cwd: github.gitDir }).stdout.trim()}\n`,
    );
    console.log(`merged ${pull.mergeSha}`);
  } else {
    console.log(["", comment, ...(app?.errors() ?? []), "", "not merged"].join("\n"));
    process.exitCode = 1;
  }
} finally {
  await close();
  scripted?.close();
}
