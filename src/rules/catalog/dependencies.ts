import { posix } from "node:path";
import type { ChangedFile } from "../../core/diff.ts";
import { listSome } from "../../core/text.ts";
import type { Change } from "../change.ts";
import type { Report, Rule } from "../rule.ts";

interface Manifest {
  name: RegExp;
  lockfiles: string[];
  /** The parts of the file that list dependencies. The default is all of it. */
  sections?: RegExp;
  /** Captures a dependency's name, then what is asked of it. */
  entry: RegExp;
}

const MANIFESTS: Manifest[] = [
  {
    name: /^package\.json$/,
    lockfiles: ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
    sections: /"(dev|optional)?[dD]ependencies"\s*:\s*\{[^}]*/g,
    entry: /"([^"\s]+)"\s*:\s*"([^"]*)"/g,
  },
  { name: /^go\.mod$/, lockfiles: ["go.sum"], entry: /^(?:require)?[ \t]+(\S+) (v\S+)[ \t\r]*$/gm },
  { name: /^Gemfile$/, lockfiles: ["Gemfile.lock"], entry: /^[ \t]*gem[ (]["']([^"']+)["']((?:, *["'][^"']*["'])*)/gm },
  { name: /^requirements.*\.txt$/, lockfiles: [], entry: /^([A-Za-z][\w.-]*)([^\s#]*)/gm },
  {
    name: /^pyproject\.toml$/,
    lockfiles: ["uv.lock", "poetry.lock", "pdm.lock"],
    sections:
      /^dependencies\s*=\s*\[("[^"]*"|[^\]"])*|^\[(project\.optional-dependencies|dependency-groups)\](\n?[^[\n].*|\n)*/gm,
    entry: /"([A-Za-z][\w.-]*)([^"]*)"/g,
  },
  {
    name: /^(pyproject\.toml|Cargo\.toml|Pipfile)$/,
    lockfiles: [],
    sections: /^\[(tool\.poetry\.[\w.-]*|workspace\.|dev-|build-)?(dependencies|packages)\](\n?[^[\n].*|\n)*/gm,
    entry: /^([\w-]+)\s*=\s*([^#\r\n]*)/gm,
  },
  {
    name: /^pom\.xml$/,
    lockfiles: [],
    sections: /<dependency>.*?(<\/dependency>|$)/gs,
    entry: /<artifactId>([^<]+)()/g,
  },
  {
    name: /^build\.gradle(\.kts)?$/,
    lockfiles: ["gradle.lockfile"],
    entry: /(?:[iI]mplementation|api|Only)[ (]+["']([^:"']+:[^:"']+)([^"']*)/g,
  },
];
const TOML_LOCKFILES: Record<string, string[]> = { "Cargo.toml": ["Cargo.lock"], Pipfile: ["Pipfile.lock"] };

const manifestsFor = (path: string) => MANIFESTS.filter(({ name }) => name.test(posix.basename(path)));

function dependenciesIn(path: string, text = ""): Map<string, string> {
  const entries = manifestsFor(path).flatMap(({ sections, entry }) =>
    (sections ? (text.match(sections) ?? []) : [text]).flatMap((part) => [...part.matchAll(entry)]),
  );
  return new Map(entries.map(([, name = "", wanted = ""]) => [name, wanted.replace(/\s/g, "")]));
}

async function eachManifest(
  change: Change,
  report: (file: ChangedFile, before: Map<string, string>, after: Map<string, string>) => Promise<Report[]> | Report[],
) {
  const files = change.files.filter(({ path, status }) => status !== "deleted" && manifestsFor(path).length > 0);

  const reports = files.map(async (file) =>
    report(
      file,
      dependenciesIn(file.path, await change.base.text(file.path)),
      dependenciesIn(file.path, await change.head.text(file.path)),
    ),
  );
  return (await Promise.all(reports)).flat();
}

function reportOn({ path, hunks }: ChangedFile, names: string[], message: string): Report {
  const changed = hunks.flatMap(({ lines }) => lines).filter(({ sign }) => sign !== " ");
  return {
    path,
    line: changed.findLast(({ text }) => text.includes(names[0] ?? ""))?.line ?? 1,
    code: names.join(),
    message,
  };
}

const quoted = (names: string[]) => listSome(names.map((name) => `\`${name}\``));

export const newDependency: Rule = {
  title: "A dependency is added",
  severity: "note",
  certain: true,
  help: "An existing manifest of npm, Python, Go, Maven, Gradle, Bundler or Cargo names a package that it did not name before.",
  remedy: "Check its name, its licence and who maintains it.",
  inChange: (change) =>
    eachManifest(change, (file, before, after) => {
      const added = [...after].flatMap(([name, wanted]) =>
        before.has(name) || wanted.startsWith("workspace:") ? [] : name,
      );
      return added.length > 0 && file.status !== "added" ? [reportOn(file, added, `New here: ${quoted(added)}.`)] : [];
    }),
};

export const staleLockfile: Rule = {
  title: "A manifest changed without its lockfile",
  severity: "warning",
  certain: true,
  help: "The dependencies in a manifest changed, and the lockfile beside or above it did not, so a clean install fails or gets other versions.",
  remedy: "Run the package manager's install, and commit the lockfile.",
  inChange: (change) =>
    eachManifest(change, async (file, before, after) => {
      const name = posix.basename(file.path);
      // `go.sum` keeps old sums, so it may rightly stay as it is when a module goes.
      const changed = [...new Set([...after.keys(), ...(name === "go.mod" ? [] : before.keys())])].filter(
        (each) => before.get(each) !== after.get(each),
      );
      if (changed.length === 0 || file.status === "added") return [];
      const lockfiles = TOML_LOCKFILES[name] ?? manifestsFor(file.path).flatMap((manifest) => manifest.lockfiles);
      const folders = file.path.split("/").map((_, depth, parts) => parts.slice(0, parts.length - 1 - depth).join("/"));
      const candidates = (name === "go.mod" ? folders.slice(0, 1) : folders).flatMap((folder) =>
        lockfiles.map((lockfile) => posix.join(folder, lockfile)),
      );
      if (candidates.some((path) => change.file(path))) return [];
      const present = await change.paths();
      const lockfile = candidates.find((path) => present.has(path));
      // A module that was an indirect requirement has its sum already.
      const sums = name === "go.mod" && lockfile ? await change.head.text(lockfile) : undefined;
      const unlocked = changed.filter((each) => !sums?.includes(`${each} ${after.get(each)} `));
      return lockfile && unlocked.length > 0
        ? [reportOn(file, unlocked, `${quoted(unlocked)} changed here, but \`${lockfile}\` did not.`)]
        : [];
    }),
};
