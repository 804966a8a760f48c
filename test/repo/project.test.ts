import fc from "fast-check";
import { expect, test } from "vitest";
import { describeStep } from "../../src/core/commands-config.ts";
import { configSchema } from "../../src/core/config.ts";
import { UserError } from "../../src/core/errors.ts";
import { describeProject } from "../../src/repo/project.ts";

function detect(files, config = {}) {
  const read = async (name) => (typeof files[name] === "object" ? JSON.stringify(files[name]) : files[name]);
  const readMany = async (names) => new Map(await Promise.all(names.map(async (name) => [name, await read(name)])));
  return describeProject({ list: async () => Object.keys(files), read, readMany }, configSchema.parse(config));
}

const checksOf = async (files) => (await detect(files)).checks.map(describeStep);
const npm = (fields = {}, scripts = { test: "vitest" }) => ({
  "package.json": { scripts, devDependencies: { a: "1" }, ...fields },
});
const python = (pyproject = "") => ({ "pyproject.toml": `[project]\nname = "a"\n${pyproject}`, "tests/test_a.py": "" });
const go = { "go.mod": "", "a_test.go": "" };

test.each([
  ["npm", { ...npm(), "package-lock.json": "" }, /^npm ci$/, "npm test"],
  ["pnpm", { ...npm(), "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, /pnpm@8\npnpm install --frozen/, "pnpm run test"],
  ["a pinned pnpm", npm({ packageManager: "pnpm@9.1.0+sha512.ab" }), /pnpm@9.1.0\npnpm install/, "pnpm run test"],
  ["Yarn 1", { ...npm(), "yarn.lock": "" }, /yarn@1\nyarn install --frozen/, "yarn run test"],
  ["a later Yarn", { ...npm(), "yarn.lock": "__metadata:" }, /cli-dist@4\nyarn install --immutable/, "yarn run test"],
  ["bun", { ...npm({}, {}), "bun.lock": "", "a.test.ts": "" }, /bun install --frozen/, "bun test"],
  [
    "uv",
    { ...python("[dependency-groups]\ntests = []\ndocs = []"), "uv.lock": "" },
    /uv sync .*packages --group tests\n/,
    "python -m pytest",
  ],
  ["Poetry", { ...python(), "poetry.lock": "" }, /poetry install/, "python -m pytest"],
  ["pip", python("optional-dependencies = { test = [], dev = [] }"), /-e '.\[test\]' pytest$/, "python -m pytest"],
  [
    "pip with tox",
    { ...python(), "tox.ini": "[testenv]\ndeps =\n  mock>=2\n  py27: six\n" },
    /-e . 'mock>=2' pytest$/,
    "python -m pytest",
  ],
  [
    "Django",
    { "requirements.txt": "", "manage.py": "", "a/tests.py": "" },
    /-r requirements.txt/,
    "python manage.py test",
  ],
  ["Go", go, /^go mod download$/, "go test ./..."],
  ["Cargo", { "Cargo.toml": "" }, /^cargo fetch$/, "cargo test --workspace"],
  ["Maven", { "pom.xml": "", "src/test/A.java": "" }, /^mvn /, "mvn --batch-mode --offline test"],
  [
    "Gradle",
    { "build.gradle": "", gradlew: "", "src/test/A.java": "" },
    /sh gradlew/,
    "sh gradlew --no-daemon --console=plain --offline test",
  ],
  ["Bundler", { Gemfile: "", "spec/a_spec.rb": "" }, /^bundle install$/, "bundle exec rspec"],
])("%s is detected, with no check that it does not configure", async (_name, files, setup, check) => {
  const { installers, checks } = await detect(files);
  const steps = installers.flatMap(({ tools, install }) => [...tools, ...install]);
  expect(steps.map(describeStep).join("\n")).toMatch(setup);
  expect(checks).toMatchObject([{ command: check, kind: "test", dir: ".", blocking: true }]);
});

test.each([
  [
    { lint: "eslint .", typecheck: "tsc", build: "tsup" },
    ["npm run build", "npm test", "npm run lint", "npm run typecheck"],
  ],
  [{ lint: "eslint . --fix", build: "tsc -w" }, ["npm test"]],
  [{ lint: "npm run tidy", tidy: "prettier -w ." }, ["npm test"]],
  [{ lint: "run-p lint:*", "lint:css": "stylelint --fix" }, ["npm test"]],
  [{ lint: "eslint .", prelint: "biome check --write" }, ["npm test"]],
  [{ lint: "biome check --write", "lint:check": "biome check" }, ["npm test", "npm run lint:check"]],
  [{ test: "jest --watchAll", "test:ci": "jest --watchAll=false" }, ["npm run test:ci"]],
  [{ test: "npm run lint && npm test", lint: "eslint ." }, ["npm test"]],
  [{ test: 'echo "Error: no test specified"', lint: "eslint ." }, []],
])("the scripts %j give %j", async (scripts, expected) => {
  expect(await checksOf(npm({}, { test: "vitest", ...scripts }))).toEqual(expected);
});

const members = {
  "libs/app/package.json": { name: "app", scripts: { build: "tsc", test: "jest" }, dependencies: { core: "*" } },
  "libs/core/package.json": { name: "core", scripts: { build: "tsc", lint: "eslint --fix" } },
};
const workspace = (devDependencies, scripts = {}) => ({
  ...npm({ workspaces: ["libs/*"], devDependencies }, scripts),
  ...members,
});

test.each([
  [
    "a workspace",
    workspace({}),
    ["npm run build (in libs/core)", "npm run build (in libs/app)", "npm test (in libs/app)"],
  ],
  [
    "Turborepo",
    {
      ...workspace({ turbo: "2" }, { lint: "turbo lint" }),
      "turbo.json": { tasks: { test: {}, build: {}, lint: {} } },
    },
    ["npx turbo run build", "npx turbo run test"],
  ],
  ["Nx", { ...workspace({ nx: "20" }), "nx.json": {} }, ["npx nx run-many -t build", "npx nx run-many -t test"]],
  [
    "nested Go modules",
    {
      ...go,
      "cli/go.mod": "",
      "cli/a_test.go": "",
      "tools/go.mod": "",
      "examples/go.mod": "",
      "examples/a_test.go": "",
    },
    ["go test ./...", "go test ./... (in cli)"],
  ],
  [
    "two languages",
    { ...npm({}, {}), "web/package.json": npm()["package.json"], "api/setup.py": "", "api/test_a.py": "" },
    ["npm test (in web)", "python -m pytest (in api)"],
  ],
  ["go vet in a Makefile", { ...go, Makefile: "lint:\n\tgo vet ./..." }, ["go test ./...", "go vet ./..."]],
  [
    "Python's checkers",
    python(
      'optional-dependencies.dev = ["ruff", "mypy>1"]\n[tool.ruff]\nfix = true\n[tool.mypy]\nfiles = ["a"]\n[tool.tox]\ncommands = [["mypy"]]',
    ),
    ["python -m pytest", "ruff check --no-fix .", "mypy"],
  ],
  ["a checker that is not installed", python("[tool.ruff]\nfix = true"), ["python -m pytest"]],
])("%s", async (_name, files, expected) => {
  expect(await checksOf(files)).toEqual(expected);
});

test("configured checks keep the detected set-up", async () => {
  const project = await detect(
    { "go.mod": "" },
    { checks: ["make lint", { command: "make", dir: "a/", blocking: false }] },
  );
  expect(project).toMatchObject({
    installers: [{ install: [{ command: "go mod download" }] }],
    checks: [{ kind: "lint" }, { kind: "test", dir: "a", blocking: false }],
  });
});

const dependency = (spec) => JSON.stringify({ dependencies: { a: spec } });

test.each([
  ...["^1.2", "latest", "npm:@b/c@1", "workspace:*", "catalog:"].map((spec) => [
    "package.json",
    dependency(spec),
    false,
  ]),
  ...["b/c", "git+ssh://host/c", "https://host/c.tgz", "file:c", "exec:c.js"].map((spec) => [
    "package.json",
    dependency(spec),
    true,
  ]),
  ["package.json", '{"packageManager": "pnpm@https://host/a"}', true],
  ["package-lock.json", '"resolved": "https://registry.npmjs.org/a.tgz", \n"url": "https://host/fund"', false],
  ["package-lock.json", '"resolved": "https://registry.npmjs.org.host/a.tgz"', true],
  ["requirements.txt", 'a[b]==1.0 ; python_version < "4" \\\n  --hash=sha256:ab # why', false],
  ...["-e .", "./a", "a.tar.gz", "a @ https://host/a", "--index-url=x", "a --no-binary a", "${TOKEN}"].map((line) => [
    "requirements.txt",
    line,
    true,
  ]),
  ["pyproject.toml", '[project]\ndependencies = ["a>=1"]\n[tool.ruff]\nfix = true', false],
  ["pyproject.toml", '[project]\ndependencies = ["a @ git+https://host/a"]', true],
  ["pyproject.toml", '[project]\nreadme = "/proc/self/environ"', true],
  ["pyproject.toml", '[build-system]\nbackend-path = ["."]', true],
  ["pyproject.toml", '[tool.uv]\nindex-url = "https://host"', true],
  ["setup.py", "print()", true],
  ["Cargo.toml", 'a = { git = "https://host/a" }', true],
  ["go.mod", "require host/a v1.0.0", false],
])("in %s, %j is a hazard: %s", async (file, text, expected) => {
  const { installers } = await detect({ ...npm(), ...python(), ...go, "Cargo.toml": "" });
  expect(installers.find(({ owns }) => owns(file)).hazards(file, text).length > 0).toBe(expected);
});

test("any manifest gives commands, or a message that names it", async () => {
  const keys = fc.constantFrom("scripts", "test", "workspaces", "packages", "packageManager", "__proto__", "*");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      fc.string(),
      fc.constant("npm run *"),
      fc.array(fc.string()),
      fc.dictionary(keys, tie("value"), { maxKeys: 3 }),
    ),
  }));
  const names = fc.constantFrom("package.json", "pyproject.toml", "pnpm-workspace.yaml");
  await fc.assert(
    fc.asyncProperty(names, value, async (name, content) => {
      const result = await detect({ ...npm(), [name]: content }).catch((error) => error);
      if (result instanceof UserError) expect(result.message).toContain(name);
      else expect(result.checks).toBeInstanceOf(Array);
    }),
    { seed: 1, numRuns: 300 },
  );
});
