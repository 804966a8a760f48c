import { allOf, checksOf, type Ecosystem, matchesOf, readManifest } from "./ecosystem.ts";
import { chooseInstaller, parsePyproject, REQUIREMENT } from "./python-installers.ts";

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;

/** Their settings never bear on an install. */
const CHECKERS = /^(pytest|coverage|ruff|mypy|pyright|black|isort|pylint|tox|codespell)$/;

export const python: Ecosystem = {
  markers: ["pyproject.toml", "setup.py", "requirements.txt"],
  async detect(folder) {
    const pyproject = await readManifest(folder, "pyproject.toml", parsePyproject);
    const { tool: settings } = pyproject;
    const { declared, ...installer } = await chooseInstaller(folder, pyproject);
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
