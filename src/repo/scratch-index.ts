import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import path from "node:path";
import { withTempDir } from "./cleanup.ts";
import { gitLine, type Repo } from "./git.ts";

/** The tree of an index that starts out missing and that `fill` writes. The repository's own is left alone. */
export function treeFromIndex(repo: Repo, fill: (env: { GIT_INDEX_FILE: string }) => Promise<void>): Promise<string> {
  return withTempDir(async (dir) => {
    const env = { GIT_INDEX_FILE: path.join(dir, "index") };
    await fill(env);
    return gitLine(repo, ["write-tree"], { env });
  });
}

/** A repository may have no index. Git goes by the index's own time to catch an edit made just after it. */
export async function copyIndex(index: string, copy: string): Promise<void> {
  if (existsSync(index)) await cp(index, copy, { preserveTimestamps: true });
}
