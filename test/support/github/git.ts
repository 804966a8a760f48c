import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";

export const NO_COMMIT = "0".repeat(40);

/** Keeps the developer's own git settings out. */
export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

/** Every call is synchronous, so each request sees and leaves the repository in one piece. */
export function createBareRepository(dir, defaultBranch) {
  const spawn = (args, { input, env } = {}) =>
    spawnSync("git", args, {
      input,
      env: { ...GIT_ENV, GIT_DIR: dir, GIT_LITERAL_PATHSPECS: "1", ...env },
      maxBuffer: 1 << 28,
    });

  function bytes(args, options = {}) {
    const result = spawn(args, options);
    if (result.status !== 0) throw new Error(`git ${args.join(" ")}: ${result.error ?? result.stderr}`);
    return result.stdout;
  }

  const run = (args, options = {}) => bytes(args, options).toString().replace(/\n$/, "");

  function attempt(args) {
    const result = spawn(args);
    return result.status === 0 ? result.stdout.toString().trim() : undefined;
  }

  const find = (name) => attempt(["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
  const isAncestor = (older, newer) => attempt(["merge-base", "--is-ancestor", older, newer]) !== undefined;

  run(["init", "--quiet", "--bare", "--template=", `--initial-branch=${defaultBranch}`]);

  return {
    dir,
    run,
    attempt,
    isAncestor,
    tip: (ref) => attempt(["show-ref", "--verify", "--hash", ref]),
    has: (type, sha) => /^[0-9a-f]{40}$/.test(sha) && attempt(["cat-file", "-t", sha]) === type,
    mergeBase: (one, other) => attempt(["merge-base", one, other]),
    blob: (sha) => bytes(["cat-file", "blob", sha]),
    writeBlob: (content) => run(["hash-object", "-w", "--stdin"], { input: content }),
    fileAt: (commit, path) => (find(`${commit}:${path}`) ? bytes(["show", `${commit}:${path}`]).toString() : undefined),

    /** The commit that a SHA, branch, tag or full ref names. Unlike git, GitHub does not try `refs/<name>`. */
    resolve(name) {
      if (/^[0-9a-f]{7,40}$|^(refs|heads|tags|pull)\//.test(name)) return find(`${name}^{commit}`);
      return find(`refs/heads/${name}^{commit}`) ?? find(`refs/tags/${name}^{commit}`);
    },

    /** `path` lists that one entry, and `path/` what is in it. */
    entries(treeish, path = "") {
      const lines = run(["ls-tree", "-z", "--long", treeish, ...(path ? ["--", path] : [])]).split("\0");
      return lines.filter(Boolean).map((line) => {
        const [, mode, type, sha, size, name] = line.match(/^(\d+) (\w+) (\w+) +(\S+)\t(.*)$/s);
        return { mode, type, sha, size: Number(size) || 0, path: name };
      });
    },

    /** An entry without a `sha` deletes its path. */
    writeTree(base, entries) {
      const env = { GIT_INDEX_FILE: join(dir, "scratch-index") };
      rmSync(env.GIT_INDEX_FILE, { force: true });
      if (base) run(["read-tree", base], { env });
      const input = entries.map(({ mode, sha, path }) => `${sha ? `${mode} ${sha}` : `0 ${NO_COMMIT}`}\t${path}\0`);
      run(["update-index", "-z", "--index-info"], { env, input: input.join("") });
      return run(["write-tree"], { env });
    },

    writeCommit({ tree, parents, message, author, committer = author }) {
      const identity = (role, { name, email, date }) => ({
        [`GIT_${role}_NAME`]: name,
        [`GIT_${role}_EMAIL`]: email,
        [`GIT_${role}_DATE`]: date,
      });
      const env = { ...identity("AUTHOR", author), ...identity("COMMITTER", committer) };
      return run(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], { env, input: message });
    },

    readCommit(sha) {
      const format = ["%T", "%P", "%an", "%ae", "%aI", "%cn", "%ce", "%cI", "%B"].join("%x00");
      const [tree, parents, ...fields] = run(["show", "-s", `--format=${format}`, sha]).split("\0");
      const person = ([name, email, date]) => ({ name, email, date: date.replace("+00:00", "Z") });
      return {
        tree,
        parents: parents.split(" ").filter(Boolean),
        author: person(fields.slice(0, 3)),
        committer: person(fields.slice(3, 6)),
        message: fields[6].trimEnd(),
      };
    },

    /** Oldest first. */
    commitsBetween: (base, head) =>
      run(["rev-list", "--reverse", `${base}..${head}`])
        .split("\n")
        .filter(Boolean),

    /** Nothing on a conflict. Only histories that have diverged need git 2.38. */
    mergedTree(base, head) {
      if (isAncestor(base, head)) return find(`${head}^{tree}`);
      const result = spawn(["merge-tree", "--write-tree", base, head]);
      if (result.status > 1) throw new Error(`git merge-tree (needs git 2.38): ${result.stderr}`);
      return result.status === 0 ? result.stdout.toString().trim() : undefined;
    },
  };
}
