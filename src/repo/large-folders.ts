import { readdir } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import { tempPrefix, withTempDir } from "./cleanup.ts";

/** Some tools leave read-only folders, as Go does in its module cache. */
const REMOVE = 'rm -rf "$0" || { chmod -R u+rwX "$0"; rm -rf "$0"; }';

/** In a process that outlives this one. It has a bare environment, or an Actions runner would end it with the job. */
export function removeLargeFolder(dir: string) {
  return execa("/bin/sh", ["-c", REMOVE, path.resolve(dir)], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    extendEnv: false,
    stdio: "ignore",
    detached: true,
    reject: false,
  });
}

/** For whole checkouts. Removing one can take longer than all the work in it, so nothing waits for that. */
export function withLargeTempDir<T>(use: (dir: string) => Promise<T>): Promise<T> {
  return withTempDir(use, (dir) => removeLargeFolder(dir).unref());
}

/** Removes the folders of a Pullproof process that was killed before it could. */
export async function removeLeftovers(pid: number): Promise<void> {
  const left = new RegExp(`^${tempPrefix(pid)}\\w{6}$`);
  for (const name of await readdir(tmpdir())) if (left.test(name)) removeLargeFolder(path.join(tmpdir(), name)).unref();
}
