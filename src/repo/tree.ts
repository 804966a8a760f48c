import { posix } from "node:path";
import { UserError } from "../core/errors.ts";
import { gitList, type Repo, tryGit } from "./git.ts";

export const MAX_FILE_BYTES = 4_000_000;

/** The files of one commit or worktree, read-only. Paths are relative to the root. */
export interface Tree {
  /** Undefined if there is no such file, or it is not text, or it is over `MAX_FILE_BYTES`. */
  read(path: string): Promise<string | undefined>;
  list(): Promise<string[]>;
  /** Lines as `path:number:text`. `within` is a file, a folder or a glob. */
  search(pattern: string, within?: string): Promise<string[]>;
}

export function commitFiles(repo: Repo, sha: string): Tree {
  return {
    async read(path) {
      const { failed, stdout } = await tryGit(repo, ["cat-file", "blob", `${sha}:${posix.normalize(path)}`], {
        maxBuffer: MAX_FILE_BYTES,
      });
      return failed || stdout.includes("\0") ? undefined : stdout;
    },
    list: () => gitList(repo, ["ls-tree", "-r", "-z", "--name-only", sha]),
    async search(pattern, within) {
      return (await grep(repo, pattern, sha, within)).map((line) => line.slice(sha.length + 1));
    },
  };
}

export async function grep(repo: Repo, pattern: string, where: string, within?: string): Promise<string[]> {
  const args = ["grep", "-z", "-nIP", "--no-color", "--no-column", "-e", pattern, where, "--", within || "."];
  const result = await tryGit(repo, args, { timeout: 20_000, maxBuffer: MAX_FILE_BYTES });
  if (result.timedOut) throw new UserError("The search took too long. Use a simpler pattern or a narrower path.");
  if ((result.exitCode ?? 0) > 1 && !result.isMaxBuffer) throw new UserError(result.stderr.trim());
  return result.stdout.replaceAll("\0", ":").split("\n").filter(Boolean);
}
