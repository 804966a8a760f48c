import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import { shellQuote } from "../../core/text.ts";
import type { Folder, Recipe } from "./ecosystem.ts";

const table = z.record(z.string(), z.unknown()).catch({});
const tables = z.record(z.string(), table).catch({});
const pyprojectSchema = z.object({
  "build-system": table,
  "dependency-groups": table,
  project: z.looseObject({ "optional-dependencies": table }).optional(),
  tool: tables,
});
export const parsePyproject = (text: string) => pyprojectSchema.parse(parseToml(text.trimStart()));
type Pyproject = ReturnType<typeof parsePyproject>;

/** `declared` is the text of all that gets installed, which shows the tools that a check can count on. */
type Installer = Omit<Recipe, "checks"> & { declared: string };

const FOR_TESTS = /(^|[/_.-])test(s|ing)?($|[/_.-])/;
const FOR_DEVELOPMENT = /(^|[/_.-])dev(elop(ment)?)?($|[/_.-])/;
export const REQUIREMENT =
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

export async function chooseInstaller(folder: Folder, pyproject: Pyproject): Promise<Installer> {
  if (folder.has("uv.lock")) return uv(folder, pyproject);
  const { group, dependencies } = pyproject.tool.poetry ?? {};
  return folder.has("poetry.lock") || group || dependencies ? poetry(pyproject) : pip(folder, pyproject);
}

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
