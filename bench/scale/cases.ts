// Each case is run at `size` and at ten times it, and gives the cost of each thing that it does, by name.
import { costsWithOpenPulls } from "../../test/simulation/costs.ts";
import { FAULTY, FIXED_LINE, ISSUE, SOUND } from "../../test/support/till.ts";
import {
  addLedgerEntries,
  addOldRuns,
  addTalk,
  importCommits,
  manyCommits,
  manyFiles,
  manyLines,
  manyModules,
} from "./inputs.ts";
import { onDisk, onGitHub } from "./stages.ts";

async function using(starting, work) {
  const stage = await starting;
  return work(stage).finally(stage.close);
}

const cli = (input, size, grow, commands) => ({
  ...{ input, size, way: "cli", name: commands.flat().join(" ") },
  run: (count) =>
    using(onDisk(...grow(count)), async ({ measure }) => {
      const costs = {};
      for (const args of commands) costs[`\`${args.join(" ")}\``] = await measure(...args);
      return costs;
    }),
});

const hosted = (input, size, ways, work, { name, ship } = {}) =>
  ways.map((way) => ({
    ...{ input, size, way, name },
    run: (count) => using(onGitHub(way, ship), (stage) => work(stage, count)),
  }));

function openPull({ github, measure }, files = SOUND) {
  importCommits(github.gitDir, "feature", [{ files }], "main");
  return measure(() => github.as("colleague").openPull({ branch: "feature" }));
}

async function labelToMerge({ github, after, measure }) {
  const maintainer = github.as("maintainer");
  const issue = await maintainer.openIssue(ISSUE);
  const cost = await measure(async () => {
    await after(maintainer.label(issue, "pullproof"));
    const { number } = github.pulls().at(-1);
    await after(maintainer.approveRuns(number));
    await maintainer.review(number, "APPROVE");
  });
  if (!github.pulls().at(-1).merged) throw new Error("It did not merge.");
  return { "label to merge": cost };
}

async function askAndFix({ github, after, measure }) {
  // Its review fails, which `measure` would take for a fault.
  await openPull({ github, measure: (action) => after(action()) }, FAULTY);
  const say = (text) => measure(() => github.as("maintainer").comment(1, text));
  const costs = {
    "`/pullproof ask`": await say("/pullproof ask Why?"),
    "`/pullproof fix`": await say("/pullproof fix"),
  };
  const { comments, head } = github.pulls()[0];
  if (!comments.some(({ body }) => body.includes("In cents"))) throw new Error("It did not answer.");
  if (!github.fileAt(head, "src/money.js").includes(FIXED_LINE)) throw new Error("It pushed no fix.");
  return costs;
}

async function mergeToDeploy({ github, after, measure }) {
  await openPull({ github, measure });
  await after(github.as("maintainer").review(1, "APPROVE"));
  const cost = await measure(() => github.as("maintainer").comment(1, `/pullproof merge ${github.pulls()[0].head}`));
  if (github.deployments()[0]?.statuses.at(-1).state !== "success") throw new Error("It did not deploy.");
  return { "merge to healthy deploy": cost };
}

const afterGrowing = (grow, work) => async (stage, count) => {
  await openPull(stage);
  stage.github.quietly((hub) => grow(hub, count));
  return work(stage);
};

const status = async ({ github, measure }) => ({
  "`/pullproof status`": await measure(() => github.as("maintainer").comment(1, "/pullproof status")),
});

const push = async ({ github, measure }) => ({
  "review a push": await measure(() => github.as("colleague").push("feature", { "notes.md": "Notes\n" })),
});

const withNoneOpen = (work) => async (stage) => {
  await stage.after(stage.github.as("colleague").close(1));
  return work(stage);
};

const withFiles = (work) => (stage, count) => {
  importCommits(stage.github.gitDir, "main", [{ files: manyFiles(count) }], "main");
  return work(stage);
};

const withCommits = (work) => (stage, count) => {
  importCommits(stage.github.gitDir, "main", manyCommits(count), "main");
  return work(stage);
};

const review = async (stage, files) => ({ "review a pull request": await openPull(stage, files) });
const filesAnd = (change) => (count) => [[{ files: manyFiles(count) }], change];
const BOTH = ["app", "workflows"];

export const cases = [
  cli("files", 5000, filesAnd(SOUND), [["review"], ["gate", "--check"], ["run", "Split", "--base", "main"]]),
  cli("files", 5000, filesAnd(FAULTY), [["fix"], ["mcp", "review"], ["ask", "Why?"], ["init", "--yes"], ["doctor"]]),
  // A review takes at most 10,000 files.
  cli("files", 900, filesAnd(SOUND), [["review", "--all"]]),
  ...hosted("files", 5000, ["one-step"], withFiles(review)),
  ...hosted("files", 5000, ["app"], withFiles(labelToMerge), { name: "label" }),
  ...hosted("files", 5000, ["app"], withFiles(askAndFix), { name: "ask fix" }),
  ...hosted("files", 5000, ["app"], withFiles(mergeToDeploy), { name: "ship", ship: { deploy: "true", e2e: "true" } }),
  cli("Go modules", 50, (count) => [[{ files: manyModules(count) }], SOUND], [["init", "--yes"]]),
  cli("changed lines", 10_000, (count) => [[], manyLines(count)], [["review"], ["gate", "--check"]]),
  ...hosted("changed lines", 10_000, ["one-step", "app"], (stage, count) => review(stage, manyLines(count))),
  cli("commits", 5000, (count) => [manyCommits(count), SOUND], [["why", "lib/part0"]]),
  ...hosted("commits", 5000, ["app"], withCommits(review)),
  ...hosted("comments", 50, ["one-step"], afterGrowing(addTalk, push)),
  ...hosted("comments", 50, BOTH, afterGrowing(addTalk, status)),
  ...hosted("old runs", 1000, BOTH, afterGrowing(addOldRuns, withNoneOpen(labelToMerge))),
  ...hosted("ledger entries", 200, ["app"], afterGrowing(addLedgerEntries, status)),
  ...BOTH.map((way) => ({
    input: "open pull requests",
    size: 20,
    way,
    run: (count) => costsWithOpenPulls(way, count),
  })),
];
