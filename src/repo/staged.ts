import path from "node:path";
import { commitIfChanged, emptyCommit, findCommit } from "./commits.ts";
import { gitLine, type Repo, tryGit } from "./git.ts";
import { mergeTrees } from "./merge.ts";
import { copyIndex, treeFromIndex } from "./scratch-index.ts";

/** What the next commit adds, as two commits that no branch holds. The user's index is left alone. */
export async function stagedChange(repo: Repo): Promise<{ base: string; head: string }> {
  const [base, tree] = await Promise.all([startingPoint(repo), stagedTree(repo)]);
  return { base, head: await commitIfChanged(repo, tree, base, "Staged") };
}

/** A merge adds only what differs from git's own: the rest was committed on the other branch. */
async function startingPoint(repo: Repo): Promise<string> {
  const [head, merging] = await Promise.all([findCommit(repo, "HEAD"), findCommit(repo, "MERGE_HEAD")]);
  if (!head) return emptyCommit(repo);
  if (!merging || (await tryGit(repo, ["merge-base", head, merging])).failed) return head;
  return commitIfChanged(repo, (await mergeTrees(repo, head, merging)).tree, head, "Git's own merge");
}

async function stagedTree(repo: Repo): Promise<string> {
  // Under `git commit -a` or `git commit PATH`, a hook is told of another index, which git has locked.
  const named = process.env.GIT_INDEX_FILE || (await gitLine(repo, ["rev-parse", "--git-path", "index"]));
  return treeFromIndex(repo, (env) => copyIndex(path.resolve(repo.dir, named), env.GIT_INDEX_FILE));
}
