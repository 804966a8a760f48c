import { posix } from "node:path";
import { UserError } from "../core/errors.ts";
import { git, gitList, type Repo, tryGit } from "./git.ts";

export const MAX_FILE_BYTES = 4_000_000;
/** Git reads a path's folders anew for each path. For more than these, one listing of the tree is quicker. */
const MAX_LOOKED_UP = 300;

export interface Hit {
  path: string;
  line: number;
  text: string;
}

/** The files of one commit or worktree, read-only. Paths are relative to the root. */
export interface Tree {
  /** Undefined if there is no such file, or it is not text, or it is over `MAX_FILE_BYTES`. */
  read(path: string): Promise<string | undefined>;
  /** The same for many files at once. Those that cannot be read are left out. */
  readMany(paths: string[]): Promise<Map<string, string>>;
  list(): Promise<string[]>;
  /** The lines that match. `within` is a file, a folder or a glob. */
  search(pattern: string, within?: string): Promise<Hit[]>;
}

export function commitFiles(repo: Repo, sha: string): Tree {
  return {
    async read(path) {
      const { failed, stdout } = await tryGit(repo, ["cat-file", "blob", `${sha}:${posix.normalize(path)}`], {
        maxBuffer: MAX_FILE_BYTES,
      });
      return failed || stdout.includes("\0") ? undefined : stdout;
    },
    async readMany(paths) {
      const ids = paths.length > MAX_LOOKED_UP ? await idsIn(repo, sha) : undefined;
      const blobs = await readBlobs(
        repo,
        paths.map((path) => ids?.get(path) ?? `${sha}:${path}`),
      );
      return new Map(paths.flatMap((path, index) => (blobs[index] === undefined ? [] : [[path, blobs[index]]])));
    },
    list: () => gitList(repo, ["ls-tree", "-r", "-z", "--name-only", sha]),
    async search(pattern, within) {
      return (await grep(repo, pattern, sha, within)).map((hit) => ({ ...hit, path: hit.path.slice(sha.length + 1) }));
    },
  };
}

async function idsIn(repo: Repo, sha: string): Promise<Map<string, string | undefined>> {
  const rows = await gitList(repo, ["ls-tree", "-r", "-z", sha]);
  return new Map(rows.map((row) => [row.slice(row.indexOf("\t") + 1), row.split(/\s/, 3)[2]]));
}

/** Two git processes, however many files: one for their sizes, and one for those that are small enough. */
async function readBlobs(repo: Repo, names: string[]): Promise<(string | undefined)[]> {
  if (names.length === 0) return [];
  const answers = await git(repo, ["cat-file", "--batch-check", "-z"], { input: `${names.join("\0")}\0` });
  let next = 0;
  const blobs = names.map((name) => {
    // git echoes a missing name, which may hold a line break.
    const start = next + (answers.startsWith(`${name} missing\n`, next) ? name.length : 0);
    next = answers.indexOf("\n", start) + 1;
    const [, id, size] = /^([0-9a-f]+) blob (\d+)\n/.exec(answers.slice(start, next)) ?? [];
    return id && Number(size) <= MAX_FILE_BYTES ? { id, size: Number(size) } : undefined;
  });
  const ids = blobs.map((blob) => (blob ? `${blob.id}\n` : "")).join("");
  // Sizes count bytes, and latin1 is the one encoding that keeps them apart.
  const output = await git(repo, ["cat-file", "--batch=%(objectsize)"], {
    input: ids,
    encoding: "latin1",
    maxBuffer: Infinity,
  });
  const bytes = Buffer.from(output, "latin1");
  let offset = 0;
  return blobs.map((blob) => {
    if (!blob) return undefined;
    const start = offset + `${blob.size}\n`.length;
    offset = start + blob.size + 1;
    const content = bytes.subarray(start, start + blob.size);
    return content.includes(0) ? undefined : content.toString();
  });
}

/** Models write globs as a shell takes them. Git's have no braces, and `**\/` there needs at least one folder. */
function expandBraces(glob: string): string[] {
  const [braces, choices] = /\{([^{}]*,[^{}]*)\}/.exec(glob) ?? [];
  return braces && choices
    ? choices
        .split(",")
        .slice(0, 20)
        .flatMap((choice) => expandBraces(glob.replace(braces, choice)))
    : [glob.replaceAll("**/", "*")];
}

export async function grep(repo: Repo, pattern: string, where: string, within?: string): Promise<Hit[]> {
  const args = [
    "grep",
    "-z",
    "-nIP",
    "--no-color",
    "--no-column",
    "-e",
    pattern,
    where,
    "--",
    ...expandBraces(within || "."),
  ];
  const result = await tryGit(repo, args, { timeout: 20_000, maxBuffer: MAX_FILE_BYTES });
  if (result.timedOut) throw new UserError("The search took too long. Use a simpler pattern or a narrower path.");
  if ((result.exitCode ?? 0) > 1 && !result.isMaxBuffer) throw new UserError(result.stderr.trim());
  const rows = result.stdout.matchAll(/([^\0]+)\0(\d+)\0([^\n]*)\n?/gy);
  return Array.from(rows, ([, path = "", line, text = ""]) => ({ path, line: Number(line), text }));
}
