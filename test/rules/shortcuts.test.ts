import { readdirSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { undone } from "../../src/rules/hunks.ts";
import { runRules } from "../../src/rules/rules.ts";
import { CASES, found, placeOf, readCases, withChanges } from "./support.ts";

const bothWays = async (input) => [await runRules(input), await runRules({ ...input, exhaustive: true })];
const repeat = (times, line) => Array.from({ length: times }, (_, at) => line(at)).join("\n");

/** Code with no fault, so that a file is large enough to be parsed in part. */
const FILLER = {
  py: (at) => `def plain${at}(a):\n    """Gives ( one more."""\n    return f(a, "${"-".repeat(300)}")\n`,
  js: (at) => `function plain${at}(a) {\n  // Gives { one more.\n  return a + "}${"-".repeat(300)}";\n}`,
  go: (at) => `func plain${at}(a int) int {\n\treturn f("${"-".repeat(300)}")\n}`,
  java: (at) => `class Plain${at} {\n  int plain(int a) {\n    return f("${"-".repeat(300)}");\n  }\n}`,
  rb: (at) => `def plain${at}(a)\n  f("${"-".repeat(300)}")\nend`,
};
const padded = (name, text) => {
  const filler = FILLER[/\.[jt]sx?$/.test(name) ? "js" : path.extname(name).slice(1)];
  return filler && text !== null ? `${text}\n${repeat(8, filler)}\n` : text;
};
const mapFiles = (files, edit) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, edit(name, text)]));
/** Enough files for the rules to take the change for a large one. */
const BULK = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`notes${at}.txt`, "note\n"]));

async function expectFoundBothWays(rule, name, text, old, replacement) {
  const change = {
    base: { [name]: padded(name, text) },
    head: { ...BULK, [name]: padded(name, text.replace(old, replacement)) },
  };
  const [[quick, plain]] = await withChanges([change], bothWays);
  expect(quick.findings.map(({ category }) => category)).toEqual([rule]);
  expect(quick).toEqual(plain);
}

test.each([
  [
    "weak-crypto",
    "a.py",
    "import secrets as gen\ndef make_token():\n    return gen.choices(A)",
    "secrets as",
    "random as",
  ],
  [
    "weak-crypto",
    "a.go",
    'package a\nimport (\n\t"crypto/rand"\n)\nfunc token() int {\n\treturn rand.Int()\n}',
    "crypto",
    "math",
  ],
  [
    "weak-crypto",
    "a.js",
    'const A = "sha384";\nconst B = A;\nfunction keep(password) {\n  return createHash(B).update(password);\n}',
    "sha384",
    "md5",
  ],
  [
    "weak-crypto",
    "A.java",
    "class A {\n  private SecureRandom r;\n  int token() {\n    return r.nextInt();\n  }\n}",
    "Secure",
    "",
  ],
  [
    "tls-disabled",
    "a.py",
    "class A:\n    def start(self):\n        made = Pool()\n        self.s = made\n    def go(self):\n        self.s.head(u, verify=False)",
    "Pool",
    "requests.Session",
  ],
  [
    "tls-disabled",
    "a.rb",
    "class A\n  def initialize\n    @on = true\n  end\n  def go\n    call(verify_ssl: @on)\n  end\nend",
    "true",
    "false",
  ],
  [
    "missing-await",
    "a.js",
    "function may() {\n  return 1;\n}\nfunction go() {\n  if (may()) run();\n}",
    "function may",
    "async function may",
  ],
  [
    "weak-crypto",
    "a.js",
    "let make;\nclass A {\n  start() {\n    make = keyOf;\n  }\n}\nfunction token() {\n  return make();\n}",
    "keyOf",
    "Math.random",
  ],
  ["off-by-one", "a.py", "N = len(A) - 1\ndef last():\n    return A[N]", " - 1", ""],
  [
    "swallowed-error",
    "a.js",
    "run();\n// It is optional.\nsave().catch(() => {});",
    "run();\n// It is optional.\n",
    "go();\n",
  ],
  [
    "debug-log",
    "a.py",
    'def a(x):\n    print("the value that we have is", x)\ndef b():\n    stop()',
    "stop()",
    'logger.info("b")',
  ],
  [
    "sql-injection",
    "a.py",
    "def run(q):\n    cursor.execute(q)\ndef find(name):\n    return name",
    "return name",
    `run("select a from b where c = '%s'" % name)`,
  ],
  [
    "tls-disabled",
    "a.py",
    "class A:\n    def a(self):\n        self.s = requests.Session()\n    def b(self):\n        self.s = Pool()\n        go()\n    def c(self):\n        self.s.head(u, verify=False)",
    "        self.s = Pool()\n",
    "",
  ],
  [
    "command-injection",
    "a.py",
    "def read():\n    return request.args['a']\ndef clean(a):\n    return shlex.quote(a)\ndef run(a):\n    os.system(a)\ndef pass_on(a):\n    run(clean(a))\ndef view():\n    pass_on(read())",
    "shlex.quote(a)",
    "a",
  ],
  [
    "ssrf",
    "a.go",
    'package a\nfunc (s *S) keep(r *http.Request) {\n\ts.to = "/"\n}\nfunc (s *S) send() {\n\thttp.Get(s.to)\n}',
    '"/"',
    'r.FormValue("to")',
  ],
  [
    "sql-injection",
    "a.py",
    `# Don't\ndef wrapped(a):\n    return a  # it's plain\ndef find(name):\n    db.execute("select a from b where c = " + wrapped(name))`,
    "return a",
    `return "'" + a + "'"`,
  ],
  [
    "swallowed-error",
    "a.js",
    "function a() {\n  try {\n    save();\n  } catch (e) { log(e); }\n}",
    "log(e);",
    "/* TODO */",
  ],
  [
    "weak-crypto",
    "a.js",
    "function token() {\nconst a = 1;\nreturn keyOf(a);\nconst b = 2;\n}",
    "keyOf",
    "Math.random",
  ],
  ["missing-auth", "a.js", 'const A = "admin";\nconst B = A;\napp.delete(B, remove);', '"admin"', '"/admin/all"'],
  [
    "weakened-test",
    "test_a.py",
    "class TestA:\n    def test_a(self):\n        assert a() == 1\n",
    "class",
    "@pytest.mark.skip\nclass",
  ],
  [
    "weakened-test",
    "a.test.js",
    'describe("a", () => {\n  it("b", () => {\n    expect(a()).toBe(1);\n  });\n});',
    "toBe(1)",
    "toBeDefined()",
  ],
])("%s is found in %s though the edit is elsewhere, or the file is mostly passed over (%#)", expectFoundBothWays);

test.each([
  [
    "a helper stores the value",
    "command-injection",
    "a.py",
    'class A:\n    def keep(self, to):\n        self.to = to\n    def run(self):\n        os.system(self.to)\n    def take(self, request):\n        self.keep("ls")',
    '"ls"',
    'request.GET["a"]',
  ],
  [
    "one statement declares several names",
    "command-injection",
    "a.js",
    'var fs = require("fs"),\n  run = require("child_process").exec;\nfunction view(req, res) {\n  run("ping " + "localhost");\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "the last of them is a function",
    "command-injection",
    "a.js",
    'var fs = require("fs"),\n  run = function (line) {\n    require("child_process").exec(line);\n  };\nfunction view(req, res) {\n  run("ping " + "localhost");\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "two statements share a line",
    "command-injection",
    "a.js",
    'const fs = require("fs"); const { exec: run } = require("child_process");\nfunction view(req, res) {\n  run("ping " + "localhost");\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "assignments are chained",
    "command-injection",
    "a.js",
    'const start = run = require("child_process").exec;\nfunction view(req, res) {\n  run("ping " + "localhost");\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "a name is another language's keyword",
    "sql-injection",
    "a_helper.rb",
    'module A\n  def posts\n    Post.where("kind = #{1}")\n  end\n  def type\n    params[:type]\n  end\nend',
    "{1}",
    "{type}",
  ],
  [
    "a name is a keyword only in imports",
    "command-injection",
    "a.js",
    'const from = require("child_process").exec;\nfunction view(req, res) {\n  from("ping " + "localhost");\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "a name is not in ASCII",
    "command-injection",
    "a.py",
    'def 执行(a):\n    os.system(a)\ndef view():\n    执行("ls")',
    '"ls"',
    'request.args["a"]',
  ],
  [
    "a name is a dollar sign",
    "command-injection",
    "a.js",
    'const $ = require("child_process").exec;\nfunction view(req, res) {\n  $("ping " + "localhost");\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "a returned pattern holds a backtick",
    "command-injection",
    "a.js",
    'class A {\n  opens(a) {\n    return /^`/.test(a);\n  }\n  run(a) {\n    require("child_process").exec(a);\n  }\n  closes(a) {\n    return /`$/.test(a);\n  }\n  view(req, res) {\n    this.run("localhost");\n  }\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "JSX text looks like a comment",
    "command-injection",
    "a.tsx",
    'function Help() {\n  return <p>See src/* first.</p>;\n}\nconst run = require("child_process").exec;\nfunction Note() {\n  return <p>{/* None. */}</p>;\n}\nfunction view(req, res) {\n  run("ping " + "localhost");\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "a method starts with its type parameter",
    "command-injection",
    "A.java",
    'class A {\n  int size() {\n    return 1;\n  }\n  <T> void run(String host) {\n    Runtime.getRuntime().exec("ping " + host);\n  }\n  void view(HttpServletRequest req) {\n    run("localhost");\n  }\n}',
    '"localhost"',
    'req.getParameter("host")',
  ],
  [
    "a method is a generator",
    "command-injection",
    "a.js",
    'class A {\n  size() {\n    return 1;\n  }\n  *run(a) {\n    require("child_process").exec(a);\n  }\n  view(req, res) {\n    this.run("localhost");\n  }\n}',
    '"localhost"',
    "req.query.host",
  ],
  [
    "an annotation shares a method's line",
    "command-injection",
    "A.java",
    'class A {\n  @Timed("run") void run(String host) {\n    Runtime.getRuntime().exec("ping " + host);\n  }\n  void view(HttpServletRequest req) {\n    run("localhost");\n  }\n}',
    '"localhost"',
    'req.getParameter("host")',
  ],
  [
    "a helper builds the markup",
    "xss",
    "a.js",
    'function title(a) {\n  return "<h1>" + escapeHtml(a);\n}\napp.get("/", (req, res) => {\n  res.send(title(req.query.a));\n});',
    "escapeHtml(a)",
    "a",
  ],
  [
    "the next test gains an assertion",
    "weakened-test",
    "a.test.js",
    'it("a", () => {\n  go();\n  expect(a()).toBe(1);\n});\nit("b", () => {\n  go();\n});',
    '  expect(a()).toBe(1);\n});\nit("b", () => {\n  go();\n',
    '});\nit("b", () => {\n  go();\n  expect(b()).toBe(2);\n',
  ],
])("a fault is found when %s", (_name, ...edit) => expectFoundBothWays(...edit));

test.each([
  ["a parameter is added", "def send(a):", "def send(a, b):"],
  ["a function goes", "def send(a):", "def post(a):"],
])("a stale call behind an alias is found when %s", async (_name, old, replacement) => {
  const mail = padded("mail.py", "def send(a):\n    return a");
  const user = padded("user.py", "import mail\ngo = mail.send\ndef run():\n    go(1)");
  const change = { base: { "mail.py": mail, "user.py": user }, head: { "mail.py": mail.replace(old, replacement) } };
  const [[quick, plain]] = await withChanges([change], bothWays);
  expect(quick.findings.map(placeOf)).toEqual(["stale-caller mail.py:1"]);
  expect(quick).toEqual(plain);
});

test.each([
  ["def send(a):", "def send(a, b=1):", []],
  ["def send(a, **more):", "def send(a, b=1, **more):", []],
  ["def send(a, b=1):", "def send(a, b):", ["stale-caller mail.py:1"]],
  ["def send(a):", "def send(*, a):", ["stale-caller mail.py:1"]],
  ["def send(*a):", "def send():", ["stale-caller mail.py:1"]],
])("%s becoming %s", async (old, replacement, findings) => {
  const mail = (heading) => padded("mail.py", `${heading}\n    return 1`);
  const base = { "mail.py": mail(old), "user.py": "import mail\nmail.send(1)\n" };
  expect(await found({ base, head: { "mail.py": mail(replacement) } })).toEqual(findings);
});

test("a call to the file's own namesake is no stale use", async () => {
  const user = padded("user.py", "def send():\n    return 1\ndef run():\n    send()  # in mail");
  const base = { "mail/__init__.py": "def send():\n    return 1\n", "mail/user.py": user };
  expect(await found({ base, head: { "mail/__init__.py": "def post():\n    return 1\n" } })).toEqual([]);
});

test("in a change of many files, each is read", async () => {
  const head = Object.fromEntries(Array.from({ length: 320 }, (_, at) => [`a b/é${at}.js`, "debugger;\n"]));
  expect(await found({ head })).toHaveLength(320);
});

test("the base that is rebuilt from the hunks is the one that git holds", async () => {
  const lines = fc.array(fc.constantFrom("a", "b", "", "-c", "+d", "\\ e", "é"), { minLength: 1, maxLength: 30 });
  const drawn = fc.sample(fc.tuple(lines, lines, fc.constantFrom("\n", "\r\n")), { seed: 4, numRuns: 200 });
  const side = (which) =>
    Object.fromEntries(drawn.map((each, at) => [`${at}.txt`, each[which].map((line) => line + each[2]).join("")]));
  const [base, head] = [side(0), side(1)];
  const [files] = await withChanges([{ base, head }], ({ files }) => files);
  expect(files.length).toBeGreaterThan(190);
  for (const file of files) expect(undone(file, head[file.path])).toBe(base[file.path]);
});

test("on any edit, the shortcuts give what parsing everything gives", async () => {
  const cases = readdirSync(CASES).flatMap((name) => readCases(path.join(CASES, name)));
  const edit = fc.record({
    how: fc.constantFrom("as it is", "add a line", "drop a line", "move a line"),
    from: fc.nat(),
    to: fc.nat(),
  });
  const edits = fc.sample(fc.noBias(edit), { seed: 4, numRuns: cases.length });
  const changes = cases.map(({ base = {}, head }, at) => {
    const { how, from, to } = edits[at];
    const edited = mapFiles(head, (_, text) => {
      const lines = text?.split("\n") ?? [];
      const taken = lines.splice(from % lines.length, 1);
      if (how === "move a line") lines.splice(to % lines.length, 0, ...taken);
      return text && lines.join("\n");
    });
    const [before, after] = how === "as it is" ? [{}, head] : how === "drop a line" ? [head, edited] : [edited, head];
    const present = Object.fromEntries(Object.entries(before).filter(([, text]) => text !== null));
    return { base: mapFiles({ ...base, ...present }, padded), head: mapFiles(after, padded) };
  });
  // Many cases share a change, each in its own folder, since most of a run's cost is starting git.
  const inFolders = (some, side) =>
    Object.fromEntries(
      some.flatMap((change, at) => Object.entries(change[side]).map(([name, text]) => [`p${at}/${name}`, text])),
    );
  const batches = Array.from({ length: Math.ceil(changes.length / 60) }, (_, at) =>
    changes.slice(at * 60, at * 60 + 60),
  );
  const results = await withChanges(
    batches.map((some) => ({ base: inFolders(some, "base"), head: inFolders(some, "head") })),
    bothWays,
  );
  expect(results.flatMap(([, plain]) => plain.findings).length).toBeGreaterThan(100);
  for (const [quick, plain] of results) {
    expect(quick.findings.map(placeOf)).toEqual(plain.findings.map(placeOf));
    expect(quick.findings).toEqual(plain.findings);
  }
});
