import { remembered } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { listSome } from "../core/text.ts";
import { git, gitLine, gitList, type Repo, tryGit } from "./git.ts";
import { isAncestor, mergeTrees } from "./merge.ts";
import { copyIndex, treeFromIndex } from "./scratch-index.ts";

/** Where the default branch is looked for, if the remote names none. */
export const USUAL_BRANCHES = ["origin/main", "origin/master", "main", "master"];

const IDENTITY = {
  GIT_AUTHOR_NAME: "Pullproof",
  GIT_AUTHOR_EMAIL: "pullproof@users.noreply.github.com",
  GIT_COMMITTER_NAME: "Pullproof",
  GIT_COMMITTER_EMAIL: "pullproof@users.noreply.github.com",
};

export async function openRepo(cwd: string): Promise<Repo> {
  const { GIT_DIR, GIT_WORK_TREE } = process.env;
  const ask = (env?: Repo["env"]) => tryGit({ dir: cwd, env }, ["rev-parse", "--show-toplevel"]);
  const around = await ask();
  // A hook gets GIT_DIR alone, and git would then take any folder that the hook moved to for the root.
  const isNamed = GIT_WORK_TREE || (GIT_DIR && around.failed);
  const named = { ...(GIT_DIR && { GIT_DIR }), ...(GIT_WORK_TREE && { GIT_WORK_TREE }) };
  const { failed, stdout, stderr } = isNamed ? await ask(named) : around;
  const dir = stdout.replace(/\n$/, "");
  if (!failed && !isNamed) return { dir };
  if (!failed) {
    const gitDir = await gitLine({ dir: cwd, env: named }, ["rev-parse", "--absolute-git-dir"]);
    return { dir, env: { GIT_DIR: gitDir, GIT_WORK_TREE: dir } };
  }
  throw new UserError(
    stderr.includes("not a git repository")
      ? `${cwd} is not in a git repository. Run this from inside one.`
      : stderr.trim(),
  );
}

const gitDirs = new WeakMap<Repo, Promise<string>>();

export function commonGitDir(repo: Repo): Promise<string> {
  return remembered(gitDirs, repo, () => gitLine(repo, ["rev-parse", "--path-format=absolute", "--git-common-dir"]));
}

export async function findCommit(repo: Repo, ref: string): Promise<string | undefined> {
  const { failed, stdout } = await tryGit(repo, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${ref}^{commit}`,
  ]);
  return failed ? undefined : stdout.trim();
}

export async function resolveCommit(repo: Repo, ref: string): Promise<string> {
  const sha = await findCommit(repo, ref);
  if (sha) return sha;
  if (ref === "HEAD") throw new UserError("This branch has no commits yet. Make one first.");
  throw new UserError(
    `There is no commit, branch or tag "${ref}" here. Check the name with "git branch --all", or fetch it.`,
  );
}

export async function mergeBase(repo: Repo, base: string, head: string): Promise<string> {
  const { failed, stdout } = await tryGit(repo, ["merge-base", base, head]);
  if (!failed) return stdout.trim();
  const shallow = (await gitLine(repo, ["rev-parse", "--is-shallow-repository"])) === "true";
  const remedy = shallow ? 'This clone is shallow: run "git fetch --unshallow".' : "Name a related branch with --base.";
  throw new UserError(`The base and the head share no history. ${remedy}`);
}

export function commitTree(repo: Repo, tree: string, parents: string[], message: string): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", tree, ...parents.flatMap((parent) => ["-p", parent])];
  return gitLine(repo, args, { input: message, env: IDENTITY });
}

/** A commit with no files. Against it, a whole tree reads as one change. */
export async function emptyCommit(repo: Repo): Promise<string> {
  return commitTree(repo, await gitLine(repo, ["mktree"], { input: "" }), [], "Nothing");
}

export function treeOf(repo: Repo, commit: string): Promise<string> {
  return gitLine(repo, ["rev-parse", `${commit}^{tree}`]);
}

export async function hasObject(repo: Repo, id: string): Promise<boolean> {
  return !(await tryGit(repo, ["cat-file", "-e", "--end-of-options", id])).failed;
}

/** Commits `tree` on `parent`, or returns `parent` if that already holds it. */
export async function commitIfChanged(repo: Repo, tree: string, parent: string, message: string): Promise<string> {
  const unchanged = tree === (await treeOf(repo, parent));
  return unchanged ? parent : commitTree(repo, tree, [parent], message);
}

/** The working tree, new files included, as a commit that no branch holds. The user's index is left alone. */
export async function snapshotWorkingTree(repo: Repo, head: string): Promise<string> {
  const tree = await treeFromIndex(repo, async (env) => {
    const index = await gitLine(repo, ["rev-parse", "--path-format=absolute", "--git-path", "index"]);
    // A copy spares hashing every unchanged file.
    await copyIndex(index, env.GIT_INDEX_FILE);
    await git(repo, ["add", "--all"], { env });
  });
  return commitIfChanged(repo, tree, head, "Working tree");
}

/** `head` with `base` merged in. */
export async function mergeCommits(repo: Repo, base: string, head: string): Promise<string> {
  if (await isAncestor(repo, base, head)) return head;
  const { tree, conflicts } = await mergeTrees(repo, base, head);
  if (conflicts.length > 0)
    throw new UserError(`The branch conflicts with its base in ${listSome(conflicts)}. Resolve that and push.`);
  return commitTree(repo, tree, [base, head], "Test merge");
}

export function changedPaths(repo: Repo, base: string, head: string): Promise<string[]> {
  return gitList(repo, ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", base, head]);
}
