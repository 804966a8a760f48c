import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../core/errors.ts";
import type { BuildRecord } from "../core/record.ts";
import { listSome } from "../core/text.ts";
import { withTempDir } from "./cleanup.ts";
import { changedPaths } from "./commits.ts";
import { git, gitLine, type Repo } from "./git.ts";
import { isAncestor, lineOfCommits } from "./merge.ts";

export interface Remote {
  url: string;
  token: string;
}

const BUNDLE_REF = "refs/pullproof/build";
/** Unlike `--unshallow`, it is no fault where the clone is whole already. */
const WHOLE_DEPTH = 2 ** 31 - 1;

/** The environment in which git sends the token to this remote, and to no other. */
export function credentials({ url, token }: Remote): Record<string, string> {
  // After any settings that the user gives in the same way, such as safe.directory.
  const index = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_CONFIG_COUNT: `${index + 1}`,
    [`GIT_CONFIG_KEY_${index}`]: `http.${url}.extraHeader`,
    [`GIT_CONFIG_VALUE_${index}`]: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
  };
}

/** A throwaway bare repository that holds `commits`, with all their history or `depth` commits of it. */
export async function withClone<T>(
  remote: Remote,
  { commits, history = false, depth = 1 }: { commits: string[]; history?: boolean; depth?: number },
  use: (repo: Repo) => Promise<T>,
): Promise<T> {
  return withTempDir(async (dir) => {
    // Named, because safe.bareRepository can forbid git to find it.
    const repo = { dir, env: { ...credentials(remote), GIT_DIR: dir } };
    await git(repo, ["init", "--quiet", "--bare", "--template="]);
    await git(repo, [
      "fetch",
      "--quiet",
      "--no-tags",
      ...(history ? [] : [`--depth=${depth}`]),
      remote.url,
      ...new Set(commits),
    ]);
    return use(repo);
  });
}

/** For a clone of some depth. It fetches the whole history, unless `head` is seen to hold `base` already. */
export async function deepenToMerge(repo: Repo, remote: Remote, base: string, head: string): Promise<void> {
  if (await isAncestor(repo, base, head)) return;
  await git(repo, ["fetch", "--quiet", "--no-tags", `--depth=${WHOLE_DEPTH}`, remote.url, base, head]);
}

export async function packBuild(repo: Repo, { base, head }: BuildRecord): Promise<Uint8Array> {
  const file = path.join(repo.dir, "build.bundle");
  await git(repo, ["update-ref", BUNDLE_REF, head]);
  await git(repo, ["bundle", "create", "--quiet", file, `${base}..${BUNDLE_REF}`]);
  return readFile(file);
}

interface Target {
  branch: string;
  /** False until the first build is pushed. */
  exists: boolean;
  /** The base branch's tip, where the branch lacks it. Only commits on that branch may be merged in. */
  baseTip?: string;
}

/** Fast-forwards the branch to the bundle's commits, if they are just what the record says. Checks nothing out. */
export async function pushBuild(
  remote: Remote,
  target: Target,
  record: BuildRecord,
  bundle: Uint8Array,
): Promise<void> {
  const { base, head } = record;
  const { branch, exists, baseTip } = target;
  await withClone(remote, { commits: [base, baseTip ?? base], history: !!baseTip }, async (repo) => {
    const file = path.join(repo.dir, "build.bundle");
    await writeFile(file, bundle);
    await git(repo, ["fetch", "--quiet", file, `${BUNDLE_REF}:${BUNDLE_REF}`]);
    if ((await gitLine(repo, ["rev-parse", BUNDLE_REF])) !== head)
      throw new UserError("The bundle does not hold the recorded commit.");
    await checkCommits(repo, record, baseTip);
    // A plain push would also bring back commits, or a whole branch, that a person has just removed.
    const lease = `--force-with-lease=refs/heads/${branch}:${exists ? base : ""}`;
    await git(repo, ["push", "--quiet", lease, remote.url, `${head}:refs/heads/${branch}`]);
  });
}

async function checkCommits(repo: Repo, { base, head, paths }: BuildRecord, baseTip?: string): Promise<void> {
  const declared = new Set(paths);
  let expected = base;
  for (const { commit, parent, merged, before } of await lineOfCommits(repo, base, head)) {
    if (parent !== expected || merged.length > 1)
      throw new UserError("The bundle's commits do not follow straight on from the branch.");
    if (merged[0] && !(baseTip && (await isAncestor(repo, merged[0], baseTip))))
      throw new UserError("The bundle merges a commit that is not on the base branch.");
    // Each commit counts, since a later one could undo what an earlier one let CI run.
    const undeclared = (await changedPaths(repo, before, commit)).filter((name) => !declared.has(name));
    if (undeclared.length > 0)
      throw new UserError(`The bundle changes ${listSome(undeclared)}, which its record does not list.`);
    expected = commit;
  }
  if (expected !== head) throw new UserError("The bundle's commits do not follow straight on from the branch.");
}
