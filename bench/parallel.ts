// Times `pullproof run` on four independent tasks, in one worktree and in several. Only the model is a stand-in.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { program } from "commander";
import { execa } from "execa";
import { call, report, startModel } from "../test/support/model.ts";
import { finishModule, MODULES_CONFIG, moduleFiles, modulesPlan, taskOf } from "../test/support/modules.ts";
import { writes } from "../test/support/till.ts";

const TARGET = 2.5;
const NAMES = ["ant", "bee", "cat", "dog"];
const CLI = path.resolve(import.meta.dirname, "../dist/cli.js");

const { delay, runs, sandbox } = program
  .option("--delay <ms>", "how long the model takes over each of the builder's replies", Number, 3000)
  .option("--runs <number>", "of each kind", Number, 3)
  .option("--no-sandbox")
  .parse()
  .opts();

const model = await startModel({
  planner: () => call("plan", modulesPlan(NAMES)),
  critic: () => call("critique", { objections: [] }),
  reviewer: () => report(),
  async builder(request) {
    const name = taskOf(request);
    const [code, test] = writes(moduleFiles(name));
    await sleep(delay);
    return [call("read", { path: "src/old.mjs" }), test, [code, finishModule(name)]][request.turn];
  },
});

/** Seconds from the build's start to its commits being on the branch. */
async function timeBuild(worktrees) {
  const cwd = mkdtempSync(path.join(tmpdir(), "pullproof-bench-"));
  try {
    const config = `${MODULES_CONFIG}build:\n  worktrees: ${worktrees}\n`;
    for (const [name, text] of Object.entries({ ...moduleFiles("old"), ".github/pullproof.yml": config })) {
      mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
      writeFileSync(path.join(cwd, name), text);
    }
    const $ = execa({ cwd, env: { ...model.env, GIT_CONFIG_GLOBAL: "/dev/null" } });
    await $`git init`;
    await $`git add --all`;
    await $`git -c user.name=maintainer -c user.email=maintainer@example.com commit --message=Start`;

    const firstSeen = {};
    // It throws unless the run ends ready to merge.
    const child = $`${process.execPath} ${CLI} run ${"Add the modules"} ${sandbox ? [] : ["--no-sandbox"]}`;
    for await (const line of child.iterable({ from: "stderr" })) firstSeen[line.split(":")[0]] ??= performance.now();
    return (firstSeen.commit - firstSeen.build) / 1000;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const rows = [];
for (let run = 0; run < runs; run++) rows.push({ sequence: await timeBuild(1), parallel: await timeBuild(5) });
model.close();

const median = (kind) => rows.map((row) => row[kind]).sort((a, b) => a - b)[Math.floor(runs / 2)];
const speedUp = median("sequence") / median("parallel");
console.table(
  rows.map((row) => ({ "in sequence (s)": +row.sequence.toFixed(1), "in parallel (s)": +row.parallel.toFixed(1) })),
);
console.log(`${speedUp.toFixed(2)} times faster by the medians, at ${delay} ms a reply. The target is ${TARGET}.`);
console.log(`${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}, Node ${process.version}.`);
if (!(speedUp >= TARGET)) process.exitCode = 1;
