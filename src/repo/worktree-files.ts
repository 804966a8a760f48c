import { lstat, mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../core/errors.ts";
import { gitList, type Repo, tryGit } from "./git.ts";
import { grep, MAX_FILE_BYTES, type Tree } from "./tree.ts";

export interface WritableTree extends Tree {
  write(path: string, content: string): Promise<void>;
  ignores(path: string): Promise<boolean>;
}

/** These run outside the sandbox, so no path may lead out of the worktree, by `..` or by a link. */
export function worktreeFiles(worktree: Repo): WritableTree {
  const tree: WritableTree = {
    async readMany(names) {
      const texts = await Promise.all(names.map(tree.read));
      return new Map(names.flatMap((name, index) => (texts[index] === undefined ? [] : [[name, texts[index]]])));
    },
    async read(name) {
      const file = await confine(worktree.dir, name);
      const info = await lstat(file).catch(() => undefined);
      if (!info?.isFile() || info.size > MAX_FILE_BYTES) return undefined;
      const text = await readFile(file, "utf8");
      return text.includes("\0") ? undefined : text;
    },
    async write(name, content) {
      const file = await confine(worktree.dir, name);
      const info = await lstat(file).catch(() => undefined);
      if (info && !info.isFile()) throw new UserError(`${name} is not a regular file.`);
      await mkdir(path.dirname(file), { recursive: true });
      await writeFile(file, content);
    },
    async ignores(name) {
      const file = await confine(worktree.dir, name);
      return !(await tryGit(worktree, ["check-ignore", "--quiet", "--", file])).failed;
    },
    list: () => gitList(worktree, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
    search: (pattern, within) => grep(worktree, pattern, "--untracked", within),
  };
  return tree;
}

export async function confine(root: string, name: string): Promise<string> {
  const file = await resolveLinks(path.resolve(root, name));
  const parts = path.relative(root, file).split(path.sep);
  if (parts[0] === ".." || parts.some((part) => part.toLowerCase() === ".git")) {
    throw new UserError(`${name} is outside the project's files.`);
  }
  return file;
}

/** `realpath` for a file that may not exist yet. A dangling link stays a link, which `write` refuses. */
function resolveLinks(file: string): Promise<string> {
  return realpath(file).catch(async () => path.join(await resolveLinks(path.dirname(file)), path.basename(file)));
}
