import { rmSync } from "node:fs";
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

const pending = new Set<() => void>();

process.once("exit", () => {
  for (const cleanUp of [...pending].reverse()) cleanUp();
});

/** Like `finally`, but it also runs if the process exits first, as it does on Ctrl-C. */
export async function withCleanup<T>(cleanUp: () => void, use: () => Promise<T>): Promise<T> {
  pending.add(cleanUp);
  try {
    return await use();
  } finally {
    pending.delete(cleanUp);
    cleanUp();
  }
}

export function tempPrefix(pid: number): string {
  return `pullproof-${pid}-`;
}

const removeAtOnce = (dir: string) => rmSync(dir, { recursive: true, force: true, maxRetries: 3 });

export async function withTempDir<T>(use: (dir: string) => Promise<T>, remove = removeAtOnce): Promise<T> {
  const dir = await mkdtemp(path.join(tmpdir(), tempPrefix(process.pid)));
  return withCleanup(
    () => remove(dir),
    () => use(dir),
  );
}
