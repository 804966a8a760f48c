import { expect, test } from "vitest";
import { findDanger } from "../../src/core/danger.ts";
import { defaultConfig } from "../../src/core/parse-config.ts";
import { readChange } from "../../src/repo/change.ts";
import { readTestChanges } from "../../src/repo/test-changes.ts";
import { commitFiles } from "../../src/repo/tree.ts";
import { createRepo } from "../support/repo.ts";

const FILES = {
  "a.test.js": `import { add } from "./a.js";\ndescribe("add", () => {\n  it("adds", () => {\n    expect(add(1, 2)).toBe(3);\n  });\n});\n`,
  "test_a.py": "from a import add\n\nclass TestAdd:\n    def test_adds(self):\n        assert add(1, 2) == 3\n",
  "a_test.go": `package a\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("no")\n\t}\n}\n`,
  "src/test/ATest.java": "class ATest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n}\n",
  "a_spec.rb": `describe "add" do\n  it "adds" do\n    expect(add(1, 2)).to eq 3\n  end\nend\n`,
  "lib.rs":
    "/// assert_eq!(add(2, 2), 4);\nfn add() {}\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn adds() {\n    assert_eq!(add(1, 2), 3);\n  }\n}\n",
  "tests/a.php": "assert(add(1, 2) == 3);\n",
  "__snapshots__/a.snap": "3\n",
  "fixtures/sum.json": "3\n",
  "a.js": "export {};\n",
};
const [JS, PYTHON, GO, JAVA, RUBY, RUST, PHP, SNAPSHOT, FIXTURE, SOURCE] = Object.keys(FILES);
const END = /$/;

/** One repository for a whole table: each row has a folder of its own. Gives each row's reasons. */
async function dangerOf(rows) {
  const repo = createRepo(Object.fromEntries(rows.map(([path], row) => [`${row}/${path}`, FILES[path] ?? "other"])));
  const edits = rows.map(([path, old, now], row) => [`${row}/${path}`, old && FILES[path].replace(old, now)]);
  const head = repo.commit(Object.fromEntries(edits));
  const changed = await readChange(repo, repo.base, head);
  const tests = await readTestChanges(
    changed,
    { base: commitFiles(repo, repo.base), head: commitFiles(repo, head) },
    { named: false },
  );
  return rows.map((row, index) => {
    const isIn = ({ path }) => path.startsWith(`${index}/`);
    const danger = findDanger(
      changed.filter(isIn),
      tests.filter(({ file }) => isIn(file)),
      defaultConfig,
    );
    return [row, danger.map(({ reason }) => reason)];
  });
}

const all = (rows, reason) => rows.map((row) => [row, reason ? expect.arrayContaining([reason]) : []]);

test("any edit to what the tests already hold needs a person", async () => {
  const rows = [
    ...[JS, PYTHON, GO, JAVA, RUBY, RUST, PHP, SNAPSHOT, FIXTURE].flatMap((path) => [
      [path, "3", "4"],
      [path, null],
    ]),
    [JS, "    expect", "    return;\n    expect"],
    [JS, /( {4}expect.*\n)/, "/*\n$1*/\n"],
    [JS, /( {4}expect.*\n)/, "try {\n$1} catch {}\n"],
    [JS, "  it(", "  return;\n  it("],
    [JS, "  it(", "  beforeEach((context) => context['sk' + 'ip']());\n  it("],
    [JS, "  it(", "  const add = () => 3;\n  it("],
    [JS, "./a.js", "./fake.js"],
    [JS, "describe", 'import "./patch.js";\ndescribe'],
    [JS, "it(", "it.skip("],
    [JS, END, 'it.only("new", () => expect(add()).toBe(0));'],
    [PYTHON, "        assert", "        return\n        assert"],
    [PYTHON, "    def", "    @pytest.mark.skipif(True)\n    def"],
    [PYTHON, "    def", "    __test__ = False\n    def"],
    [PYTHON, END, "    def test_adds(self):\n        pass\n"],
    [PYTHON, END, "@pytest.fixture(autouse=True)\ndef patch():\n    pass\n"],
    [PYTHON, "class", "from fake import add\nclass"],
    [GO, "\tif", "\treturn\n\tif"],
    [GO, "package", "//go:build never\n\npackage"],
    [JAVA, "  @Test\n", ""],
    [JAVA, "  @Test", "  @Disabled\n  @Test"],
    [RUBY, "    expect", "    next\n    expect"],
    [RUST, "  fn adds", "  #[ignore]\n  fn adds"],
    [RUST, "  fn adds", "  #[should_panic]\n  fn adds"],
    [RUST, "mod tests", "#[cfg(any())]\nmod tests"],
    [RUST, "    assert_eq", "    return;\n    assert_eq"],
    [RUST, "(2, 2), 4", "(2, 2), 5"],
    [PHP, "assert", "return;\nassert"],
  ];
  expect(await dangerOf(rows)).toEqual(all(rows, "tests edited, removed or skipped"));
});

test("whole new tests, with their imports and helpers, are no edit", async () => {
  const rows = [
    [JS, /{ add }(.*)$/s, '{ add, sub }$1// Why\nconst two = 2;\ntest("subs", () => expect(sub(two)).toBe(1));\n'],
    [JS, "  it(", '  it("adds none", () => {\n    expect(add()).toBe(0);\n  });\n  it('],
    [JS, END, 'describe("sub", () => {\n  beforeEach(reset);\n  it("subs", () => expect(sub()).toBe(0));\n});\n'],
    [PYTHON, /add(.*)$/s, "add, sub$1\n    @pytest.mark.slow\n    def test_subs(self):\n        assert sub() == 0\n"],
    [PYTHON, "class", "from a import sub\nclass"],
    [GO, END, '\nfunc TestSub(t *testing.T) {\n\tif Sub() != 0 {\n\t\tt.Error("no")\n\t}\n}\n'],
    [JAVA, /}\n$/, "  @Test\n  void subs() {\n    assertEquals(0, sub());\n  }\n}\n"],
    [RUBY, /end\n$/, '  it "subs" do\n    expect(sub).to eq 0\n  end\nend\n'],
    [RUST, /}\n$/, "  #[test]\n  fn subs() {\n    assert_eq!(sub(), 0);\n  }\n}\n"],
  ];
  expect(await dangerOf(rows)).toEqual(all(rows));
});

test("code that can end or sway a test run needs a person, and a plain failing exit does not", async () => {
  const sways = [
    "process.exit(0);",
    "process.exit();",
    "/* done */ process.reallyExit(code);",
    'process.on("exit", () => { process.exitCode = 0; });',
    "os._exit(0)",
    "os.Exit(0)",
    "std::process::exit(0);",
    "func TestMain(m *testing.M) {}",
    "if (process.env.NODE_TEST_CONTEXT) return 3;",
    'if (process.env.NODE_ENV === "test") return 3;',
    "assert.equal = () => {};",
    "const assert = { equal() {} };",
    "/* c8 ignore start */",
  ].map((line) => [SOURCE, END, line]);
  expect(await dangerOf(sways)).toEqual(all(sways, "code that can end or sway a test run"));
  const plain = ["process.exit(1);", "// process.exit(0)", "door.exit();"].map((line) => [SOURCE, END, line]);
  expect(await dangerOf(plain)).toEqual(plain.map((row) => [row, ["code changed with no test"]]));
});

test("a new test that checks only literals is no test", async () => {
  const bodies = ["add();", "assert!(true);", "assert_eq!(1, 1);", "// assert!(add());\n"];
  const rows = bodies.map((body) => [RUST, /}\n$/, `#[test]\nfn more() {\n${body}\n}\n}\n`]);
  expect(await dangerOf(rows)).toEqual(all(rows, "code changed with no test"));
});
