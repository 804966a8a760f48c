import { posix } from "node:path";
import picomatch from "picomatch";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { type Folder, type Recipe, readManifest } from "./ecosystem.ts";

const names = z.record(z.string(), z.string().catch("")).catch({});
const globs = z.array(z.string());
const packageSchema = z.looseObject({
  name: z.string().catch(""),
  packageManager: z.string().catch(""),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  optionalDependencies: names,
  workspaces: globs.or(z.object({ packages: globs }).transform(({ packages }) => packages)).catch([]),
});

export const parsePackage = (text: string) => packageSchema.parse(JSON.parse(text.trimStart() || "{}"));
type Package = ReturnType<typeof parsePackage> & { dir: string };

/** In the order in which they run. Of each kind, the first script that does no harm is taken. */
const SCRIPTS = [
  ["build", ["build"]],
  ["test", ["test", "test:ci", "test:run", "test:unit"]],
  ["lint", ["lint", "lint:check", "lint:ci"]],
  ["typecheck", ["typecheck", "type-check", "check-types", "check:types", "test:types"]],
] as const;

const WATCHES =
  /--watch(All)?(?![\w-]|[= ]false)|\b(tsc|rollup|mocha|ava|webpack)\b[^&|;]* -c?w\b|\bnodemon\b|\bvitest (watch|dev)\b/;
const REWRITES =
  /--(fix|write|apply|apply-unsafe|update-?[sS]napshots?)(?![\w-]|=false)|\bprettier\b[^&|;]* -w\b|\b(jest|vitest)\b[^&|;]* (-u|--update)(?!\S)|\b(automd|doctoc|dprint fmt|gts fix)\b/;
const DELEGATES = /\b(turbo|nx|lerna|workspaces?)\b| (-r|-ws|--recursive|--filter)\b/;

/** The root package first, and then its workspace's members, each after those that it depends on. */
export async function readPackages(folder: Folder): Promise<[Package, ...Package[]]> {
  const read = async (dir: string) => ({
    ...(await readManifest(folder, posix.join(dir, "package.json"), parsePackage)),
    dir,
  });
  const root = await read(".");
  const listed = await readManifest(folder, "pnpm-workspace.yaml", (text) =>
    globs.catch([]).parse(parseYaml(text)?.packages),
  );
  const patterns = [...root.workspaces, ...listed].filter(Boolean).map((glob) => posix.join(glob, "package.json"));
  const ignore = patterns.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const isMember = picomatch(
    patterns.filter((glob) => !glob.startsWith("!")),
    { ignore: [...ignore, "package.json", "**/node_modules/**"] },
  );
  const members = await Promise.all(
    folder.files.filter((file) => isMember(file)).map((file) => read(posix.dirname(file))),
  );

  const seen = new Set<Package>();
  const inOrder = (member: Package): Package[] => {
    if (seen.has(member)) return [];
    seen.add(member);
    const needed = members.filter(({ name }) => name in member.dependencies || name in member.devDependencies);
    return [...needed.flatMap(inOrder), member];
  };
  return [root, ...members.flatMap(inOrder)];
}

/** The root's own script comes first, then a task runner's, and then each member's. */
export async function scriptChecks(
  folder: Folder,
  [root, ...members]: [Package, ...Package[]],
  { run, exec }: { run: string; exec: string },
): Promise<Recipe["checks"]> {
  const [turbo, nx] = await Promise.all([folder.text("turbo.json"), folder.text("nx.json")]);
  const installs = (name: string) => name in root.devDependencies || name in root.dependencies;
  const targets = nx ? await Promise.all(folder.files.filter(isNxProject).map(folder.text)) : [];
  const isSound = (owner: Package, name: string) =>
    Boolean(owner.scripts[name]) &&
    [...reach(owner, name, owner === root ? members : []).values()].every(
      (text) => !WATCHES.test(text) && !REWRITES.test(text) && !text.includes("no test specified"),
    );
  const runnerOf = (name: string) => {
    const owners = members.filter(({ scripts }) => scripts[name]);
    if (!owners.every((member) => isSound(member, name))) return undefined;
    if (installs("turbo") && turbo.includes(`"${name}"`) && owners.length > 0) return `${exec} turbo run ${name}`;
    const isTarget = owners.length > 0 || [nx, ...targets].some((text) => text.includes(`"${name}"`));
    return installs("nx") && nx && isTarget ? `${exec} nx run-many -t ${name}` : undefined;
  };

  return SCRIPTS.flatMap(([kind, candidates]) => {
    const own = (owner: Package) => {
      const name = candidates.find((candidate) => isSound(owner, candidate));
      if (!name) return [];
      const test = SCRIPTS[1][1].find((candidate) => isSound(owner, candidate));
      if (kind !== "test" && test && reach(owner, test, []).has(`${owner.dir} ${name}`)) return [];
      return [{ kind, command: `${run} ${name}`.replace(/^npm run test$/, "npm test"), dir: owner.dir }];
    };
    if (candidates.some((name) => isSound(root, name))) return own(root);
    const command = candidates.map(runnerOf).find(Boolean);
    return command ? [{ kind, command }] : members.flatMap(own);
  });
}

const isNxProject = (file: string) => posix.basename(file) === "project.json";

/** The text of every script that running this one runs. */
function reach(owner: Package, name: string, members: Package[], found = new Map<string, string>()) {
  const text = owner.scripts[name];
  if (!text || found.has(`${owner.dir} ${name}`)) return found;
  found.set(`${owner.dir} ${name}`, text);
  const calls = text.match(/\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|nx|lerna)\b[^&|;]*/g) ?? [];
  const words = calls.flatMap((call) => call.replace(/\bp?npm:/g, "").match(/[\w:*.-]+/g) ?? []);
  const isCalled = picomatch(words.filter((word) => /\w/.test(word)));
  for (const hook of [`pre${name}`, `post${name}`]) reach(owner, hook, members, found);
  for (const callee of [owner, ...(DELEGATES.test(text) ? members : [])])
    for (const script of Object.keys(callee.scripts).filter((key) => isCalled(key)))
      reach(callee, script, callee === owner ? members : [], found);
  return found;
}
