import { readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { removeFolder, tempPrefix } from "./cleanup.ts";
import { gitList, type Repo, tryGit } from "./git.ts";

/** Removes the folders and worktrees of a Pullproof process that was killed before it could. */
export async function removeLeftovers(repo: Repo, pid: number): Promise<void> {
  const isLeft = (name: string) => new RegExp(`^${tempPrefix(pid)}\\w{6}$`).test(name);
  for (const name of (await readdir(tmpdir())).filter(isLeft)) removeFolder(path.join(tmpdir(), name));
  for (const line of await gitList(repo, ["worktree", "list", "--porcelain", "-z"])) {
    const dir = /^worktree (.*)/s.exec(line)?.[1];
    if (dir?.split("/").slice(0, -1).some(isLeft))
      await tryGit(repo, ["worktree", "remove", "--force", "--force", dir]);
  }
}
