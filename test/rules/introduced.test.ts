import fc from "fast-check";
import { expect, test } from "vitest";
import { runRules } from "../../src/rules/rules.ts";
import { CASES, check, found, readCases, withChanges } from "./support.ts";

const route = (...lines) => `app.get("/a", async (req, res) => {\n${lines.join("\n")}\n});\n`;
const QUERY = 'await db.query("SELECT * FROM t ORDER BY " + req.query.sort);';
const GUARD = "if (!SORTS.includes(req.query.sort)) return res.sendStatus(400);";
const HELPER = 'function list(sort) {\n  return db.query("SELECT * FROM t ORDER BY " + sort);\n}\n';

test.each([
  ["a new fault", { "a.js": route() }, { "a.js": route(QUERY) }, ["sql-injection a.js:2"]],
  ["an old one beside an edit", { "a.js": route(QUERY) }, { "a.js": route("audit();", QUERY) }, []],
  ["an old one reworded", { "a.js": route(QUERY) }, { "a.js": route(QUERY.replace("*", "id")) }, []],
  ["an old one moved", { "a.js": route(QUERY) }, { "a.js": "start();\n", "b.js": `// b\n${route(QUERY)}` }, []],
  [
    "an old one copied",
    { "a.js": route(QUERY) },
    { "a.js": route(QUERY, "audit();", QUERY) },
    ["sql-injection a.js:4"],
  ],
  ["a check removed", { "a.js": route(GUARD, QUERY) }, { "a.js": route(QUERY) }, ["sql-injection a.js:2"]],
  [
    "a new way into an old helper",
    { "a.js": HELPER + route('list("id");') },
    { "a.js": HELPER + route("list(req.query.sort);") },
    ["sql-injection a.js:5"],
  ],
  ["a fault in a test", {}, { "test/a.js": route(QUERY) }, []],
  [
    "Windows line ends and a BOM",
    {},
    { "a.js": `\uFEFF${route(QUERY).replaceAll("\n", "\r\n")}` },
    ["sql-injection a.js:2"],
  ],
])("%s", async (_name, base, head, findings) => {
  expect(await found({ base, head })).toEqual(findings);
});

test("request data is certain, a caller's argument is not, and a repeated line has its own id", async () => {
  const head = {
    "a.js": route(QUERY, QUERY),
    "b.py": "def find(name):\n    return db.execute(f\"SELECT * FROM t WHERE name = '{name}'\")\n",
  };
  const { findings } = await check({ head });
  expect(findings.map(({ standing }) => standing)).toEqual(["confirmed", "confirmed", "unverified"]);
  expect(new Set(findings.map(({ id }) => id)).size).toBe(3);
  expect(findings[0]).toMatchObject({ severity: "critical", inline: true, sources: ["rules"] });
  expect(findings[0].body).toMatch(/`req\.query\.sort` \(line 2\) comes from the request.*bound parameter/);
});

const cases = readCases(`${CASES}/first`);
const mapFiles = (files, edit) => Object.fromEntries(Object.entries(files).map(([name, text]) => [name, edit(text)]));

test("blank lines above the code introduce nothing, and change no finding's id", async () => {
  const drawn = fc.sample(fc.tuple(fc.constantFrom(...cases), fc.integer({ min: 1, max: 40 })), {
    seed: 4,
    numRuns: 20,
  });
  const changes = drawn.flatMap(([{ base = {}, head }, lines]) => {
    const shifted = mapFiles(head, (text) => `${"\n".repeat(lines)}${text}`);
    // The last line is code, so the file is analysed.
    const touched = mapFiles(shifted, (text) => `${text}0\n`);
    return [
      { base, head },
      { base, head: shifted },
      { base: { ...base, ...head }, head: touched },
    ];
  });
  const ids = (await withChanges(changes, runRules)).map(({ findings }) => findings.map(({ id }) => id));
  expect(ids.flat()).not.toHaveLength(0);
  for (let at = 0; at < ids.length; at += 3) expect(ids.slice(at + 1, at + 3)).toEqual([ids[at], []]);
});

test("files cut and spliced at random never crash it, and findings stay inside them", async () => {
  const files = ["first", "second", "third"]
    .flatMap((name) => readCases(`${CASES}/${name}`))
    .flatMap(({ head }) => Object.entries(head));
  const splice = fc.tuple(
    fc.constantFrom(...files),
    fc.nat(400),
    fc.nat(60),
    fc.stringMatching(/^[(){}[\]"'`.,:=<\n a]{0,6}$/),
  );
  const head = Object.fromEntries(
    fc
      .sample(splice, { seed: 7, numRuns: 500 })
      .map(([[name, text], at, cut, junk], index) => [
        `p${index}/${name}`,
        text.slice(0, at) + junk + text.slice(at + cut),
      ]),
  );
  const { findings } = await check({ head, config: "rules: { profile: strict }" });
  expect(findings.length).toBeGreaterThan(50);
  expect(findings.filter(({ path, line }) => line < 1 || line > head[path].split("\n").length + 1)).toEqual([]);
});

test("minified, deep and circular code is passed over, and the next file is still read", async () => {
  const head = {
    "a.js": route(QUERY).replaceAll("\n", " ").repeat(3000),
    "b.ts": "f([{(\n".repeat(20_000),
    "c.java": "a<\n".repeat(50_000),
    "d.rb": `params\n${"  .where(a)\n".repeat(3000)}`,
    "e.js": `const a = () => b(), b = () => a(), c = c + d, d = d.c;\n${route('db.query("SELECT 1 FROM t " + a() + c + d);')}`,
    "z.js": route(QUERY),
  };
  expect(await found({ head })).toEqual(["sql-injection z.js:2"]);
});
