import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import { escapePath, glob } from "tinyglobby";
import { UserError } from "../core/errors.ts";
import { hostPath } from "./sandbox/visible.ts";
import { grep, type Tree } from "./tree.ts";
import { worktreeFiles } from "./worktree-files.ts";

/** Where a project's dependencies are installed. Toolchains keep some under the home folder. */
export interface Installation {
  dir: string;
  home?: string;
}

const IN_PROJECT = (name: string) => [
  `{,*/,*/*/}node_modules/${name}`,
  `node_modules/.pnpm/node_modules/${name}`,
  `{,*/,*/*/}{.venv,venv}/lib/*/site-packages/{${name},${name.replaceAll("-", "_").toLowerCase()}}`,
  `vendor/{,bundle/ruby/*/gems/}${name}{,-[0-9]*}`,
];
const IN_HOME = (name: string) => [
  // Go writes each capital of a module's path as ! and a small letter.
  `go/pkg/mod/${name.replace(/[A-Z]/g, (letter) => `\\!${letter.toLowerCase()}`)}@*`,
  `.gems/ruby/*/gems/${name}-[0-9]*`,
  `.cargo/registry/src/*/${name}-[0-9]*`,
  `.local/lib/*/site-packages/${name}`,
];

/** A link that a change commits could lead anywhere, so its target must also be a place for packages. */
const PACKAGE_PLACE = /(^|\/)(node_modules|site-packages|vendor|pkg\/mod|registry\/src|gems)\/./;

export async function dependencyFiles({ dir, home = homedir() }: Installation, name: string): Promise<Tree> {
  if (!/^[\w@][\w@./-]*$/.test(name) || name.includes("..")) throw new UserError(`"${name}" is not a package's name.`);
  const found = (await locate(dir, IN_PROJECT(escapePath(name)))) ?? (await locate(home, IN_HOME(escapePath(name))));
  if (!found) throw new UserError(`${name} is not installed here.`);
  // A build can write a repository here, so git is told of one that cannot exist.
  const repo = { dir: found, env: { GIT_DIR: "/dev/null", PATH: hostPath().join(path.delimiter) } };
  return {
    ...worktreeFiles(repo),
    list: () => glob("**", { cwd: found, followSymbolicLinks: false, ignore: ["node_modules/**"] }),
    search: (pattern, within) => grep(repo, pattern, "--no-index", within),
  };
}

async function locate(root: string, patterns: string[]): Promise<string | undefined> {
  const realRoot = await realpath(root);
  const matches = await glob(patterns, {
    cwd: root,
    dot: true,
    onlyFiles: false,
    expandDirectories: false,
    absolute: true,
  });
  for (const match of matches.sort((a, b) => a.length - b.length)) {
    const folder = await realpath(match);
    const inside = path.relative(realRoot, folder);
    if (!inside.startsWith("..") && PACKAGE_PLACE.test(inside) && (await stat(folder)).isDirectory()) return folder;
  }
  return undefined;
}
