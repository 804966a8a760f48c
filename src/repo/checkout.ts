import { constants, cp, mkdir, mkdtemp, open, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { matcher } from "../core/paths.ts";
import { commonGitDir } from "./commits.ts";
import { git, gitLine, gitList, type Repo } from "./git.ts";
import { hostPath } from "./sandbox/visible.ts";
import { copyIndex } from "./scratch-index.ts";

/** What commands drop as they go. A file that a tool wrote is never taken for junk. */
const isJunk = matcher([
  "{venv,__pycache__,*.egg-info,.tox,.gradle,.turbo,.nx,.cache,.nyc_output,htmlcov,.*_cache}",
  "{.coverage,.coverage.*,coverage.{out,xml},lcov.info,nohup.out,.DS_Store,.eslintcache}",
  "*.{pyc,class,o,log,orig,rej,bak,tmp,swp,tsbuildinfo}",
  "/{coverage,target,tmp}",
]);

const literal = (name: string) => `:(literal)${name}`;

/** How ELF and Mach-O programs begin. */
const PROGRAM_HEADS = ["7f454c46", "cffaedfe", "cafebabe"];

/**
 * A folder of files that commands may do anything to. Our git calls on it use a git directory that no command can
 * reach and none of the user's settings, so there is no filter, hook or driver for a written file to call on.
 */
export class Checkout {
  /** Made by set-up or a check. A folder ends in a slash. */
  private leftovers: string[] = [];
  readonly written = new Set<string>();
  readonly worktree: Repo;

  private readonly repo: Repo;
  private readonly gitDir: string;
  readonly objects: string;

  private constructor(repo: Repo, dir: string, gitDir: string, objects: string) {
    [this.repo, this.gitDir, this.objects] = [repo, gitDir, objects];
    const env = { GIT_DIR: gitDir, GIT_WORK_TREE: dir, GIT_OBJECT_DIRECTORY: objects };
    this.worktree = { dir, env: { ...withoutSettings(), ...env } };
  }

  /** `dir` also gets a `.git` for the commands' own use, with the history and the tags. We never read it. */
  static async create(repo: Repo, dir: string, commit: string): Promise<Checkout> {
    const source = await commonGitDir(repo);
    const checkout = new Checkout(repo, dir, await mkdtemp(`${dir}-git-`), path.join(source, "objects"));
    const theirs = path.join(dir, ".git");
    const format = `--object-format=${commit.length === 40 ? "sha1" : "sha256"}`;
    await git({ dir: path.dirname(dir), env: withoutSettings() }, ["init", "--quiet", "--template=", format, dir]);
    await mkdir(path.join(theirs, "info"));
    await writeFile(path.join(theirs, "info/exclude"), "node_modules\n.venv\n");
    await cp(theirs, checkout.gitDir, { recursive: true });
    await mkdir(path.join(theirs, "objects/info"), { recursive: true });
    await writeFile(path.join(theirs, "objects/info/alternates"), checkout.objects);
    const tags = await git(repo, ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]);
    await writeFile(path.join(theirs, "packed-refs"), tags);
    if ((await readdir(source)).includes("shallow"))
      await cp(path.join(source, "shallow"), path.join(theirs, "shallow"));
    await checkout.moveTo(commit);
    // Their git would otherwise hash every file. No command has run yet, so the path cannot be a link.
    await copyIndex(path.join(checkout.gitDir, "index"), path.join(theirs, "index"));
    return checkout;
  }

  /** For a copy of this one's files that already lies at `dir`. */
  async copiedTo(dir: string): Promise<Checkout> {
    const copy = new Checkout(this.repo, dir, await mkdtemp(`${dir}-git-`), this.objects);
    await cp(this.gitDir, copy.gitDir, { recursive: true, preserveTimestamps: true });
    // To git every copied file looks edited, and `moveTo` would write them all again.
    await git(copy.worktree, ["update-index", "-q", "--ignore-submodules", "--refresh"]);
    copy.leftovers = [...this.leftovers];
    for (const name of this.written) copy.written.add(name);
    return copy;
  }

  /** Drops every edit, and every new file that is not a leftover. */
  async moveTo(commit: string): Promise<void> {
    await this.fetchMissingFiles(commit);
    // Named, because the ignored files, all the dependencies among them, count here.
    const written = this.written.size > 0 ? await this.others("--", ...[...this.written].map(literal)) : [];
    const made = [...written.filter((file) => this.written.has(file)), ...(await this.made())];
    // Git removes what is in the index and not in the commit, and follows no link on the way.
    await this.updateIndex(["--info-only"], made);
    await git(this.worktree, ["read-tree", "--reset", "-u", commit]);
    this.written.clear();
  }

  /** Takes only `paths` from the commit. */
  async take(commit: string, paths: string[]): Promise<void> {
    await this.fetchMissingFiles(commit);
    const flags = ["--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"];
    const input = paths.map(literal).join("\0");
    await git(this.worktree, ["restore", `--source=${commit}`, ...flags], { input });
  }

  /** Everything that git does not track now stays out of `writeTree`, and is spared by `moveTo`. */
  async keepAsSetUp(): Promise<void> {
    this.leftovers = await this.others("--directory");
  }

  /** The same, for only the files that `work` makes. */
  async keepingOut<T>(work: () => Promise<T>): Promise<T> {
    const before = new Set(await this.made());
    const result = await work();
    for (const file of await this.made()) if (!before.has(file)) this.leftovers.push(file);
    return result;
  }

  /** The new files that `writeTree` takes. */
  async newFiles(): Promise<string[]> {
    const kept: string[] = [];
    for (const file of await this.made())
      if (this.written.has(file) || !(isJunk(file) || (await this.isProgram(file)))) kept.push(file);
    return kept;
  }

  async writeTree(): Promise<string> {
    const env = { GIT_INDEX_FILE: path.join(this.gitDir, `index-${crypto.randomUUID()}`) };
    await copyIndex(path.join(this.gitDir, "index"), env.GIT_INDEX_FILE);
    // Git would run a nested repository's own config, so it must not look into one.
    const submodules = (await gitList(this.worktree, ["ls-files", "-z", "--stage"]))
      .filter((entry) => entry.startsWith("160000"))
      .map((entry) => entry.replace(/^[^\t]*\t/, ":(exclude,literal)"));
    await git(this.worktree, ["add", "--update", "--", ...submodules], { env });
    await this.updateIndex([], await this.newFiles(), env);
    return gitLine(this.worktree, ["write-tree"], { env }).finally(() => rm(env.GIT_INDEX_FILE));
  }

  private async made(): Promise<string[]> {
    const exact = new Set(this.leftovers);
    const folders = this.leftovers.filter((left) => left.endsWith("/"));
    const isLeftover = (file: string) => exact.has(file) || folders.some((folder) => file.startsWith(folder));
    const files = await this.others("--exclude-standard");
    return files.filter((file) => !file.endsWith("/") && (this.written.has(file) || !isLeftover(file)));
  }

  private others(...flags: string[]): Promise<string[]> {
    return gitList(this.worktree, ["ls-files", "-z", "--others", ...flags]);
  }

  private async updateIndex(flags: string[], files: string[], env?: Record<string, string>): Promise<void> {
    if (files.length === 0) return;
    await git(this.worktree, ["update-index", "--add", "--replace", ...flags, "-z", "--stdin"], {
      env,
      input: files.join("\0"),
    });
  }

  private async isProgram(name: string): Promise<boolean> {
    const file = await open(path.join(this.worktree.dir, name), constants.O_NOFOLLOW).catch(() => undefined);
    if (!file) return false;
    const { buffer } = await file.read(Buffer.alloc(4), 0, 4).finally(() => file.close());
    return PROGRAM_HEADS.includes(buffer.toString("hex"));
  }

  /** Only the user's own git directory knows where a partial clone gets the rest. */
  private async fetchMissingFiles(commit: string): Promise<void> {
    const packs = await readdir(path.join(this.objects, "pack")).catch(() => []);
    if (!packs.some((name) => name.endsWith(".promisor"))) return;
    const nothing = await gitLine(this.repo, ["mktree"], { input: "" });
    await git(this.repo, ["diff-tree", "-r", "--shortstat", nothing, commit]);
  }
}

function withoutSettings(): Record<string, string> {
  return {
    PATH: hostPath().join(path.delimiter),
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_COUNT: "0",
    GIT_CONFIG_PARAMETERS: "",
  };
}
