// Reviews labelled changes with the configured models, and scores the result. The models see no id and no label.
import { mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { program } from "commander";
import { execa } from "execa";
import { loadCases, prepare } from "./quality-cases.ts";

const NEAR_LINES = 10;

program
  .argument("<cases>", "a JSON list of changes, or a folder with cases.json and patches")
  .option("--tier <tier>", "review at this depth, in place of each change's own")
  .option("--no-reproduce", "leave out the second pass, which reproduces findings in the packaged cases")
  .option("--only <ids>", "comma-separated")
  .option("--repos <folder>", "where the cases' repositories are kept", path.join(tmpdir(), "pullproof-quality"))
  .option("--records <folder>", "keep each review's record here")
  .parse();
const options = program.opts();
const CLI = path.resolve(import.meta.dirname, "../dist/cli.js");

async function review(cwd, ...flags) {
  const tier = options.tier ? ["--tier", options.tier] : [];
  const args = [CLI, "review", "--base", "main", "--head", "pr", "--format", "json", ...tier, ...flags];
  const { stdout, stderr } = await execa(process.execPath, args, { cwd, reject: false });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** By place alone: at the labelled line, at the code that the label says shows the bug, or citing its file. */
function pointsAt(finding, bug) {
  if (finding.body.includes(`${bug.path}:`)) return true;
  return [{ path: bug.path, startLine: bug.line, endLine: bug.line }, ...(bug.needs ?? [])].some(
    ({ path, startLine, endLine }) =>
      finding.path === path && finding.line <= endLine + NEAR_LINES && finding.endLine >= startLine - NEAR_LINES,
  );
}

const rows = [];
const cases = loadCases(program.args[0]).filter(({ id }) => options.only?.split(",").includes(id) ?? true);
for (const each of cases) {
  const dir = prepare(each, options.repos);
  const first = await review(dir, "--fresh");
  // The second pass reuses the first one's work, so what it spends is the cost of reproduction alone.
  const second =
    options.reproduce && each.package && first.findings.length > 0 ? await review(dir, "--reproduce") : undefined;
  const { findings } = second ?? first;
  const hit = (among) => each.bugs.filter((bug) => among.some((finding) => pointsAt(finding, bug))).length;
  rows.push({
    id: each.id,
    status: first.status,
    tier: first.risk.tier,
    bugs: each.bugs.length,
    found: hit(findings),
    reproduced: hit(findings.filter(({ standing }) => standing === "reproduced")),
    comments: findings.length,
    blocking: findings.filter(({ blocking }) => blocking).length,
    requests: first.spend.requests,
    tokens: first.spend.inputTokens,
    "tokens to reproduce": second?.spend.inputTokens ?? 0,
  });
  console.error(JSON.stringify(rows.at(-1)));
  if (options.records) {
    mkdirSync(options.records, { recursive: true });
    writeFileSync(
      path.join(options.records, `${each.id}.json`),
      JSON.stringify({ row: rows.at(-1), findings, dropped: first.dropped }, null, 2),
    );
  }
}

const total = (column, among = rows) => among.reduce((sum, row) => sum + row[column], 0);
const mean = (column) => total(column) / rows.length;
const clean = rows.filter(({ bugs }) => bugs === 0);
console.table(rows);
console.log(`Found ${total("found")} of ${total("bugs")} bugs, and reproduced ${total("reproduced")}.`);
console.log(`${total("blocking", clean)} blocking findings on ${clean.length} clean changes.`);
console.log(
  `A change: ${mean("comments").toFixed(1)} comments, ${Math.round(mean("tokens"))} input tokens, and ${Math.round(mean("tokens to reproduce"))} more to reproduce.`,
);
if (rows.some(({ status }) => status !== "complete")) process.exitCode = 3;
