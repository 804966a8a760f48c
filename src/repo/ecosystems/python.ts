import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { shellQuote } from "../../core/text.ts";
import { allOf, checksOf, type Ecosystem, type Folder, matchesOf, type Recipe, readManifest } from "./ecosystem.ts";

const table = z.record(z.string(), z.unknown()).catch({});
const tables = z.record(z.string(), table).catch({});
const pyprojectSchema = z.object({
  "build-system": table,
  "dependency-groups": table,
  project: z.looseObject({ "optional-dependencies": table }).optional(),
  tool: tables,
});
const parsePyproject = (text: string) => pyprojectSchema.parse(parseToml(text.trimStart()));
type Pyproject = ReturnType<typeof parsePyproject>;

/** `declared` is the text of all that gets installed, which shows the tools that a check can count on. */
type Installer = Omit<Recipe, "checks"> & { declared: string };

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;
const FOR_TESTS = /(^|[/_.-])test(s|ing)?($|[/_.-])/;
const FOR_DEVELOPMENT = /(^|[/_.-])dev(elop(ment)?)?($|[/_.-])/;
const REQUIREMENT =
  /^[A-Za-z0-9][\w.-]*(?<!\.(zip|tar|t?gz|bz2|t?xz|tbz|tlz|lz|lzma|whl))\s*(\[[\w, -]*\])?\s*([<>=~!;(][^@/$]*)?$/i;

/** What is named for development can be heavy, so it is only the fallback. */
function forTests(names: string[]): string[] {
  const named = names.filter((name) => FOR_TESTS.test(name));
  return named.length > 0 ? named : names.filter((name) => FOR_DEVELOPMENT.test(name));
}

const flags = (flag: string, values: string[]) => values.map((value) => ` ${flag} ${shellQuote(value)}`).join("");
const picked = (from: Record<string, unknown>, names: string[]) => JSON.stringify(names.map((name) => from[name]));

const tool = (name: string) =>
  `${name} --version || { python3 -m venv ~/.${name} && ~/.${name}/bin/pip install -q ${name} && ln -s ~/.${name}/bin/${name} ~/.local/bin; }`;

async function uv(
  folder: Folder,
  { project, tool: settings, "dependency-groups": groups }: Pyproject,
): Promise<Installer> {
  const optional = project?.["optional-dependencies"] ?? {};
  const [extras, named] = [forTests(Object.keys(optional)), forTests(Object.keys(groups))];
  const defaults = z.array(z.string()).catch(["dev"]).parse(settings.uv?.["default-groups"]);
  const sync = `uv sync --frozen --all-packages${flags("--extra", extras)}${flags("--group", named)}`;
  const hasPytest = (await folder.text("uv.lock")).includes('name = "pytest"');
  return {
    tools: [tool("uv")],
    install: [sync, ...(hasPytest ? [] : ["uv pip install pytest"])],
    safe: { lock: "uv lock --no-build", fetch: `${sync} --inexact --no-install-workspace --no-build` },
    declared:
      picked(optional, extras) +
      picked(groups, [...named, ...defaults]) +
      picked(settings.uv ?? {}, ["dev-dependencies"]),
  };
}

/** It has no safe install, because Poetry builds source packages to learn what they depend on. */
function poetry({ project, tool: settings, "dependency-groups": groups }: Pyproject): Installer {
  const extras = forTests(
    Object.keys({ ...project?.["optional-dependencies"], ...table.parse(settings.poetry?.extras) }),
  );
  const own = tables.parse(settings.poetry?.group);
  const optional = forTests(Object.keys(own)).filter((name) => own[name]?.optional);
  const installed = Object.keys(own).filter((name) => !own[name]?.optional || optional.includes(name));
  const declared = picked(own, installed) + JSON.stringify([settings.poetry?.["dev-dependencies"], groups]);
  return {
    tools: [tool("poetry")],
    install: [
      `poetry install --no-interaction${flags("--extras", extras)}${flags("--with", optional)}`,
      ...(declared.includes("pytest") ? [] : [".venv/bin/python -m pip install -q pytest"]),
    ],
    declared,
  };
}

async function pip(folder: Folder, pyproject: Pyproject): Promise<Installer> {
  const { project, "dependency-groups": allGroups } = pyproject;
  const optional = project?.["optional-dependencies"] ?? {};
  const legacy = `${await folder.text("setup.py")}\n${await folder.text("setup.cfg")}`;
  const legacyExtras = legacy
    .split("extras_require")
    .slice(1)
    .join()
    .match(/\b(test(s|ing)?|dev)(?=["']?\s*[:=])/g);
  const extras = forTests([...new Set([...Object.keys(optional), ...(legacyExtras ?? [])])]);
  const groups = forTests(Object.keys(allGroups));
  const lists = folder.files.filter((file) =>
    /^((tests?\/)?[\w-]*requirements[\w.-]*|requirements\/[\w-]+)\.txt$/.test(file),
  );
  const files = [...lists.filter((file) => file === "requirements.txt"), ...forTests(lists)];
  const [, toxDeps = ""] =
    /^\[testenv\]\r?\n(?:(?!\[).*\r?\n)*?deps\s*=(.*(?:\r?\n[ \t]+.*)*)/m.exec(await folder.text("tox.ini")) ?? [];
  const loose = toxDeps
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => REQUIREMENT.test(line));
  const isPackage = project || folder.has("setup.py") || Object.keys(pyproject["build-system"]).length > 0;
  const self = isPackage ? [extras.length > 0 ? `.[${extras.join(",")}]` : "."] : [];
  const wanted = `${flags("-e", self)}${flags("-r", files)}${flags("--group", groups)} ${[...new Set([...loose, "pytest"])].map(shellQuote).join(" ")}`;
  return {
    // Older versions of pip know no groups.
    tools: [
      "python3 -m venv .venv",
      ...(groups.length > 0 ? [".venv/bin/python -m pip install -q --upgrade pip"] : []),
    ],
    install: [`.venv/bin/python -m pip install -q${wanted}`],
    safe: { fetch: `.venv/bin/python -m pip install -q --only-binary :all:${wanted}` },
    declared: [
      picked(optional, extras),
      picked(allGroups, groups),
      ...(await Promise.all(files.map(folder.text))),
    ].join("\n"),
  };
}

/** Their settings never bear on an install. */
const CHECKERS = /^(pytest|coverage|ruff|mypy|pyright|black|isort|pylint|tox|codespell)$/;

export const python: Ecosystem = {
  markers: ["pyproject.toml", "setup.py", "requirements.txt"],
  async detect(folder) {
    const pyproject = await readManifest(folder, "pyproject.toml", parsePyproject);
    const { tool: settings } = pyproject;
    const usesPoetry = folder.has("poetry.lock") || settings.poetry?.group || settings.poetry?.dependencies;
    const { declared, ...installer } = folder.has("uv.lock")
      ? await uv(folder, pyproject)
      : usesPoetry
        ? poetry(pyproject)
        : await pip(folder, pyproject);
    const has = (name: string) => new RegExp(`(^|["'])${name}(?![\\w-])`, "m").test(declared);
    const ini = (await Promise.all(["setup.cfg", "tox.ini", ".flake8", "mypy.ini"].map(folder.text))).join("\n");
    // Without these settings, only the project knows which files mypy is meant for.
    const mypyKnowsFiles =
      settings.mypy?.files ?? settings.mypy?.packages ?? /^\[mypy\][^[]*^(files|packages) *=/m.test(ini);
    // One that only pre-commit runs has its own version and stubs there, and fails here.
    const runsMypy = /\bmypy\b/.test(
      [await folder.automation(), await folder.text("tox.ini"), JSON.stringify(settings.tox)].join(),
    );
    const hasRuff = settings.ruff || folder.has("ruff.toml") || folder.has(".ruff.toml");
    const test = folder.has("manage.py") && !has("pytest-django") ? "python manage.py test" : "python -m pytest";
    return {
      ...installer,
      checks: checksOf(
        ["test", folder.files.some((file) => TEST_FILE.test(file)) && test],
        ["lint", Boolean(hasRuff) && has("ruff") && "ruff check --no-fix ."],
        ["lint", ini.includes("[flake8]") && has("flake8") && "flake8 --extend-exclude .venv"],
        ["typecheck", Boolean(mypyKnowsFiles) && runsMypy && has("mypy") && "mypy"],
      ),
    };
  },
  manifests: {
    "pyproject.toml"(text) {
      const { project, tool: settings, "build-system": backend, "dependency-groups": groups } = parsePyproject(text);
      const { "dev-dependencies": development, ...uvSettings } = settings.uv ?? {};
      const lists = [
        project?.dependencies,
        development,
        ...Object.values({ ...project?.["optional-dependencies"] }),
        ...Object.values(groups),
      ];
      const rest = { ...settings, uv: uvSettings, "build-system": backend, dynamic: project?.dynamic ?? {} };
      return [
        ...lists.flat().filter((item): item is string => typeof item === "string" && !REQUIREMENT.test(item)),
        // The build copies these files into what it installs.
        ...matchesOf(/"(\/|[^"]*\.\.\/)[^"]*/g)(
          JSON.stringify([project?.readme, project?.license, project?.["license-files"]]),
        ),
        ...Object.entries(rest).flatMap(([name, value]) =>
          CHECKERS.test(name) || Object.keys(value).length === 0 ? [] : [`${name}: ${JSON.stringify(value)}`],
        ),
      ];
    },
    "{*requirements*.txt,**/requirements/*.txt}": (text) =>
      text
        .split(/[\p{Cc}\p{Zl}\p{Zp}]/u)
        .map((line) => line.replace(/(^|\s)#.*|--hash=\w+:\w+|\s\\$/g, "").trim())
        .filter((line) => line && (!REQUIREMENT.test(line) || /\s-|\\/.test(line))),
    "uv.lock": matchesOf(
      /\b(git|path|directory|editable)\s*=\s*["'][^"']*|https?:\/\/(?!(pypi\.org|files\.pythonhosted\.org)\/)[^\s"'/]+/g,
    ),
    "{setup.py,setup.cfg,poetry.lock}": allOf,
  },
  env: {
    // A cached module is told from an edited one only by its size and the second at which it was saved.
    PYTHONDONTWRITEBYTECODE: "1",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    POETRY_VIRTUALENVS_IN_PROJECT: "true",
    POETRY_KEYRING_ENABLED: "false",
    UV_LINK_MODE: "copy",
  },
  offlineEnv: { PIP_RETRIES: "0", UV_OFFLINE: "1", UV_NO_SYNC: "1" },
  registry: {
    files: [".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/pypoetry/auth.toml", ".netrc"],
    variables:
      /^(PIP_((EXTRA_)?INDEX_URL|TRUSTED_HOST|CERT)|UV_(\w*INDEX\w*|NATIVE_TLS|PYTHON_DOWNLOADS)|POETRY_(HTTP_BASIC|REPOSITORIES)_\w+)$/,
  },
};
