// Compiling the bundle takes a quarter of a small review's own time, so V8's work is kept for the next start.
import { readFileSync } from "node:fs";
import { createRequire, wrap } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";
import { writeWhole } from "./write-whole.ts";

/**
 * Each chunk's cache lies beside it, so only who can change the code can change that, and an upgrade removes both.
 * `module.enableCompileCache` needs Node 22, and leaves out the functions that are compiled at their first call.
 */
export function keepCompiledChunks(): void {
  const uncached = new Map<string, Script>();
  createRequire(import.meta.url).extensions[".cjs"] = (module, filename) => {
    const cache = `${filename}.v8`;
    const cachedData = unlessRefused(() => readFileSync(cache));
    const script = new Script(wrap(readFileSync(filename, "utf8")), { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) uncached.set(cache, script);
    script.runInThisContext()(module.exports, createRequire(filename), module, filename, dirname(filename));
  };
  process.once("exit", () =>
    unlessRefused(() => {
      for (const [cache, script] of uncached) writeWhole(cache, script.createCachedData());
    }),
  );
}

/** An installation may be read-only. */
function unlessRefused<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
