import { createHash } from "node:crypto";
import { withThreads } from "./threads.ts";

const BATCH = 100;

/** Plays histories until one fails. Each batch has its own seed, so the number of threads changes nothing. */
export function search({ runs, from = 0, seed, threads = 1, mutant, only, shrink, onProgress }) {
  const found = { runs: 0, reached: {}, totals: {}, failure: undefined };
  let started = from - (from % BATCH);
  const drain = async (ask) => {
    while (started < runs && !found.failure) {
      const own = createHash("sha1").update(`${seed} ${started}`).digest().readInt32BE();
      const task = { seed: own, runs: Math.min(BATCH, runs - started), only, shrink };
      const first = started;
      started += BATCH;
      const batch = await ask(task);
      found.runs += batch.runs;
      found.failure ??= batch.failure && { ...batch.failure, index: first + batch.runs - 1 };
      for (const table of ["reached", "totals"])
        for (const [name, count] of Object.entries(batch[table]))
          found[table][name] = (found[table][name] ?? 0) + count;
      onProgress?.(found);
    }
  };
  return withThreads({ count: threads, mutant }, (asks) => Promise.all(asks.map(drain))).then(() => found);
}

export function replay(history, { level = 0, mutant } = {}) {
  return withThreads({ mutant }, ([ask]) => ask({ history, level }));
}
