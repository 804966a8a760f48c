import { expect, test } from "vitest";
import { check, found } from "./support.ts";

const npm = (dependencies, version = "1.0.0") => JSON.stringify({ version, dependencies }, null, 2);
const pyproject = (list) => `[project]\nname = "a"\ndependencies = [\n${list}]\n`;

test.each([
  [
    "a package added with no lockfile change",
    { "web/package.json": npm({ a: "1" }), "pnpm-lock.yaml": "" },
    { "web/package.json": npm({ b: "1", a: "1" }) },
    ["stale-lockfile web/package.json:4", "new-dependency web/package.json:4"],
  ],
  [
    "an upgrade with its lockfile",
    { "package.json": npm({ a: "1" }), "yarn.lock": "1" },
    { "package.json": npm({ a: "2" }), "yarn.lock": "2" },
    [],
  ],
  [
    "an upgrade where there is no lockfile",
    { "package.json": npm({ a: "1" }) },
    { "package.json": npm({ a: "2" }) },
    [],
  ],
  [
    "a new version number",
    { "package.json": npm({ a: "1" }), "yarn.lock": "" },
    { "package.json": npm({ a: "1" }, "2.0.0") },
    [],
  ],
  [
    "a Python upgrade",
    { "pyproject.toml": pyproject('  "httpx[http2]>=1",\n'), "uv.lock": "" },
    { "pyproject.toml": pyproject('  "httpx[http2]>=2",\n') },
    ["stale-lockfile pyproject.toml:4"],
  ],
  [
    "a Go module whose sum is there already",
    { "go.mod": "module a\n", "go.sum": "example.com/b v1.0.0 h1:x\n" },
    { "go.mod": "module a\nrequire example.com/b v1.0.0\n" },
    ["new-dependency go.mod:2"],
  ],
  [
    "a gem",
    { Gemfile: "gem 'a'\n", "Gemfile.lock": "" },
    { Gemfile: "gem 'a'\ngem 'b'\n" },
    ["stale-lockfile Gemfile:2", "new-dependency Gemfile:2"],
  ],
  [
    "a Maven artifact",
    { "pom.xml": "<project/>\n" },
    { "pom.xml": "<dependency>\n<artifactId>gson</artifactId>\n</dependency>\n" },
    ["new-dependency pom.xml:2"],
  ],
  [
    "a crate",
    { "Cargo.toml": "[dependencies]\n", "Cargo.lock": "" },
    { "Cargo.toml": '[dependencies]\nitoa = "1"\n' },
    ["stale-lockfile Cargo.toml:2", "new-dependency Cargo.toml:2"],
  ],
])("%s", async (_name, base, head, findings) => {
  expect(await found({ base, head })).toEqual(findings);
});

test.each([
  [
    "export const label = (user) => user.nickName;",
    ["`users.nick_name` is renamed, but `src/label.js:1` still uses it."],
  ],
  ["export const label = (pet) => pet.nickName;", []],
  ["// user.nickName is going", []],
])("a renamed column, and %s", async (code, messages) => {
  const head = { "migrations/2.sql": "ALTER TABLE users RENAME COLUMN nick_name TO handle;\n" };
  const { findings } = await check({ base: { "src/label.js": `${code}\n` }, head });
  expect(findings.map(({ body }) => body.split(" Update")[0])).toEqual(messages);
});

test("a deleted module that is still imported names its users", async () => {
  const base = { "src/a.ts": "export const one = 1;\n", "src/b.ts": 'import { one } from "./a";\n' };
  const { findings } = await check({ base, head: { "src/a.ts": null } });
  expect(findings).toMatchObject([
    { category: "stale-caller", path: "src/a.ts", body: expect.stringContaining("`src/b.ts:1`") },
  ]);
});

test("shapes that real releases have, and that look like faults", async () => {
  const base = { "tests/test_a.py": "class A(TestCase):\n    def test_a(self):\n        self.assertNumQueries(47)\n" };
  const head = {
    "tests/test_a.py": base["tests/test_a.py"].replace("47", "44"),
    "a.ts":
      "async function load<T>() {}\nexport async function name() {\n  const user = await load<User>();\n  return user.name;\n}\n",
    "b.js": "for (let i = 0; i < headers.length; i += 2) set(headers[i], headers[i + 1].trim());\n",
    "c.py": 'S3_SECRET_KEY = os.getenv("S3_SECRET_KEY")\n',
    "D.java": "class D { D(Verifier v) { this.hostnameVerifier = v != null ? v : NoopHostnameVerifier.INSTANCE; } }\n",
  };
  expect(await found({ base, head })).toEqual([]);
});
