// Users hold files like those in fixtures/formats, so never edit one. A new format gets a folder of its own.
import { Octokit } from "@octokit/rest";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { parsePlanFile } from "../src/core/plan-file.ts";
import { phases, recordSchema } from "../src/core/record.ts";
import { commitFile } from "../src/github/commit-file.ts";
import { pinApiVersion, SILENT } from "../src/github/hub.ts";
import { readLedger } from "../src/github/ledger.ts";
import { startGating } from "./stories/gating.ts";
import { startGitHub } from "./support/github/index.ts";
import { createRepo } from "./support/repo.ts";
import { fixtureFiles, PLAN } from "./support/till.ts";

const saved = fixtureFiles("formats/1");
const newer = (text) => JSON.stringify({ ...JSON.parse(text), format: 2 });
const refused = { stderr: expect.stringMatching(/newer Pullproof.*Upgrade/) };

test.each(phases)("a %s record loses nothing, and a newer one is no record", (phase) => {
  const record = JSON.parse(saved[`records/${phase}.json`]);
  expect(recordSchema.parse(record)).toMatchObject(record);
  expect(recordSchema.safeParse({ ...record, format: 2 }).success).toBe(false);
});

test("a journal and its records are shown, and newer ones are refused", async () => {
  const journal = JSON.parse(saved["run.json"]);
  const inRun = (name) => `.git/pullproof/runs/5c1e77d0/${name}.json`;
  const records = journal.entries.map(({ phase, key }) => [inRun(key), saved[`records/${phase}.json`]]);
  const repo = createRepo();
  repo.write({ [inRun("run")]: saved["run.json"], ...Object.fromEntries(records) });
  expect(await repo.pullproof(["runs", "--html"])).toMatchObject({
    stdout: expect.stringMatching(/Split an amount.*shares do not add up.*Changes src\/money\.js.*2 tests in/s),
    stderr: "",
  });

  repo.write(Object.fromEntries(records.map(([file, text]) => [file, newer(text)])));
  expect(await repo.pullproof(["runs", "--html"])).toMatchObject(refused);
  repo.write({ [inRun("run")]: newer(saved["run.json"]) });
  expect(await repo.pullproof(["runs", "--format=json"])).toMatchObject({ ...refused, stdout: "[]" });
});

test("a ledger loses nothing, and a newer one is refused", async () => {
  const github = await startGitHub();
  onTestFinished(github.close);
  const { apiUrl: baseUrl, owner, repo, tokenFor } = github;
  const api = new (Octokit.plugin(pinApiVersion))({ baseUrl, auth: tokenFor("maintainer"), log: SILENT });
  const hub = { api, at: { owner, repo } };
  const store = (content, parent) =>
    commitFile(hub, { ref: "pullproof/ledger", parent, path: "ledger.json", content, message: "Store" });

  const commit = await store(saved["ledger.json"]);
  expect(await readLedger(hub)).toMatchObject(JSON.parse(saved["ledger.json"]));
  await store(newer(saved["ledger.json"]), commit);
  await expect(readLedger(hub)).rejects.toThrow(/newer Pullproof.*Upgrade/);
});

test("a baseline still accepts its finding, and a newer one is refused", async () => {
  const repo = createRepo({ "a.py": 'import requests\nrequests.get("https://example.com", verify=False)\n' });
  const review = () => repo.pullproof(["review", "--all", "--no-models"]);
  expect(await review()).toMatchObject({ exitCode: 1 });
  repo.commit({ ".github/pullproof-baseline.json": saved["pullproof-baseline.json"] });
  expect(await review()).toMatchObject({ exitCode: 0 });
  repo.commit({ ".github/pullproof-baseline.json": newer(saved["pullproof-baseline.json"]) });
  expect(await review()).toMatchObject({ ...refused, exitCode: 2 });
});

test("a config keeps each setting, and one from a newer version is refused", async () => {
  const repo = createRepo({ ".github/pullproof.yml": saved["pullproof.yml"] });
  const config = () => repo.pullproof(["config", "--format=json"]);
  expect(JSON.parse((await config()).stdout)).toMatchObject(parse(saved["pullproof.yml"]));
  repo.commit({ ".github/pullproof.yml": `format: 2\n${saved["pullproof.yml"]}translate: true\n` });
  expect(await config()).toMatchObject({ ...refused, exitCode: 2 });
});

test("a newer record on GitHub is refused", async () => {
  const world = await startGating();
  const number = await world.openPull();
  const [{ name, files }] = world.github.runs().at(-1).artifacts;
  world.github.expireArtifacts();
  world.github.uploadArtifact(world.github.runs().at(-1).id, name, { "record.json": newer(files["record.json"]) });
  expect(await world.gateCommand(number)).toMatchObject({ ...refused, exitCode: 2 });
});

test("a plan file loses nothing", () => {
  expect(parsePlanFile(saved["plan.yml"], "plan.yml")).toEqual({ plan: PLAN, request: "Split an amount" });
});
