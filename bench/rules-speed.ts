// Times the built rules on large and hostile changes, or on the last commit of each repository given:
// `npm run bench:rules:speed [-- REPOSITORY...]`.
import { once } from "node:events";
import path from "node:path";
import { Worker } from "node:worker_threads";
import { builtFile } from "../src/repo/built.ts";
import { tuneForShortLife } from "../src/repo/short-life.ts";
import { CASES, readCases, readCommit, withRepository } from "../test/rules/support.ts";

const RUNS = 5;

const repeat = (times, line) => Array.from({ length: times }, (_, at) => line(at)).join("\n");

/** The cases' files, which are dense with routes and faults, copied into new folders until there are enough lines. */
function mixed(lines) {
  const samples = readCases(path.join(CASES, "first")).flatMap(({ head }) => Object.entries(head));
  const head = {};
  for (let [at, total] = [0, 0]; total < lines; at++) {
    const [name, text] = samples[at % samples.length];
    head[`part${at}/${name}`] = text;
    total += text.split("\n").length - 1;
  }
  return head;
}

const route = (at) => `app.get("/items${at}/:id", requireAuth, async (req, res) => {
  const { id } = req.params;
  if (!id) return res.sendStatus(400);
  res.json(await db.query("SELECT * FROM items WHERE id = $1", [id]));
});`;

const method = (at, step) => `    def update_${at}(self, items, default=None):
        """Adds up the items."""
        total = self.start + ${step}
        for item in items:
            if item.weight is None or len(item.parts) == 0:
                continue
            total += self.scale(item.weight, default) * ${step}
        return {"total": total, "name": self.name}
`;

/** 100 files of 2,000 lines, with every ninth method edited in two places. */
function library(step) {
  const text = `class Part:\n${repeat(225, (at) => method(at, at % 9 === 0 ? step : 1))}`;
  return Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`lib/part${at}.py`, `# Part ${at}\n${text}`]));
}

const functions = (parameters) => repeat(2500, (at) => `def step${at}(${parameters}):\n    return ${at}\n`);
const caller = `import steps\n${repeat(2500, (at) => `def use${at}():\n    steps.step${at}()\n`)}`;

const EDITS = {
  "10,000 lines edited in 7 MB of source": () => ({ base: library(1), head: library(2) }),
  "2,500 functions that break their callers": () => ({
    base: { "steps.py": functions(""), "caller.py": caller },
    head: { "steps.py": functions("a") },
  }),
};

const CHANGES = {
  "one route": () => ({ "app.js": route(0) }),
  "10,000 lines, five languages": () => mixed(10_000),
  "100,000 lines, five languages": () => mixed(100_000),
  "1,000 lines of routes in one file": () => ({ "app.js": repeat(200, route) }),
  "10,000 lines of routes in one file": () => ({ "app.js": repeat(2000, route) }),
  "10,000 lines in one handler": () => ({
    "app.js": `app.post("/a", async (req, res) => { let q = req.query.a;\n${repeat(5000, (at) => `if (ok(q) && row.stock < ${at}) q += find(q, req.params.id);\nawait db.query("SELECT a FROM b WHERE " + q);`)}\n});`,
  }),
  "a minified megabyte": () => ({ "bundle.js": repeat(6000, route).replaceAll("\n", " ").slice(0, 990_000) }),
  "a 3 MB source file": () => ({ "big.py": repeat(150_000, (at) => `value_${at} = f(${at})`) }),
  "50,000 open brackets": () => ({ "deep.ts": repeat(50_000, () => "f([{(") }),
  "a chain of 20,000 calls": () => ({ "chain.rb": `params\n${repeat(20_000, () => "  .where(a)")}` }),
};

/** In a new thread, as in a review, so it pays for loading the code and the grammars, and all code is cold. */
async function time(workerData) {
  const worker = new Worker(builtFile("examiner.js"), { workerData, execArgv: [] });
  const exited = once(worker, "exit");
  await once(worker, "online");
  const [started, usage] = [performance.now(), process.cpuUsage()];
  const [result] = await once(worker, "message");
  const { user, system } = process.cpuUsage(usage);
  const times = [performance.now() - started, (user + system) / 1000].map(Math.round);
  await exited;
  if (!result.findings) throw new Error(result);
  return times;
}

async function report(name, repo, head) {
  const { files, skipped, config, lines } = await readCommit(repo, head);
  const times = [];
  while (times.length < RUNS) times.push(await time({ repo, base: `${head}~`, head, changed: files, skipped, config }));
  const [elapsed, cpu] = times.sort(([a], [b]) => a - b)[RUNS >> 1];
  console.log(`${name} (${lines} changed lines): ${elapsed} ms, ${cpu} ms of CPU`);
}

tuneForShortLife();
const repositories = process.argv.slice(2);
for (const dir of repositories) await report(path.basename(dir), { dir }, "HEAD");
for (const [name, make] of repositories.length > 0 ? [] : Object.entries({ ...EDITS, ...CHANGES }))
  await withRepository([name in EDITS ? make() : { head: make() }], (repo) => report(name, repo, "0"));
