// Turns a list of labelled changes into repositories with two branches, main and pr, and no history to give the answer away.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { execaSync } from "execa";

/** `location` is a JSON file, or a folder that holds cases.json and a patch for each case. */
export function loadCases(location) {
  const file = statSync(location).isDirectory() ? path.join(location, "cases.json") : location;
  const cases = JSON.parse(readFileSync(file, "utf8"));
  return cases.map((each) => ({ ...each, patch: path.resolve(path.dirname(file), `${each.id}.patch`) }));
}

/** A repository that is already in `folder` under the case's id is used as it is. */
export function prepare(each, folder) {
  const dir = path.resolve(folder, each.id);
  if (existsSync(dir)) return dir;
  const cwd = `${dir}.partial`;
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  const run = (program, ...args) => execaSync(program, args, { cwd }).stdout;
  const git = (...args) => run("git", "-c", "user.name=author", "-c", "user.email=author@example.com", ...args);
  const commit = (tree, message, ...parent) => git("commit-tree", "--no-gpg-sign", "-m", message, tree, ...parent);
  git("init", "--initial-branch=main");

  const [before, after] = each.package ? patchedPackage(each, run, git) : upstreamTrees(each, git);
  const base = commit(before, "Start");
  git("update-ref", "refs/heads/main", base);
  git("checkout", "--force", "-b", "pr", commit(after, each.title ?? "", "-p", base));
  renameSync(cwd, dir);
  return dir;
}

function patchedPackage(each, run, git) {
  const tarball = run("npm", "pack", "--silent", "--ignore-scripts", each.package);
  run("tar", "xzf", tarball, "--strip-components=1");
  run("rm", tarball);
  git("add", "--all", "--force");
  const before = git("write-tree");
  git("apply", "--index", "--unidiff-zero", each.patch);
  return [before, git("write-tree")];
}

function upstreamTrees({ repo, base, head }, git) {
  git("fetch", "--depth=1", `https://github.com/${repo}.git`, base, head);
  return [`${base}^{tree}`, `${head}^{tree}`];
}
