import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { awaitedLater, UserError } from "../../core/errors.ts";
import { builtFile } from "../../repo/built.ts";
import type { Examination, Specimen } from "./examine.ts";

/** A smaller change's rules end before any model replies, so they wait until the requests are ready. */
const EXAMINED_AT_ONCE_LINES = 1500;

/** Gives a function that starts the examination, if that has not begun, and returns it. */
export async function planExamination(specimen: Specimen, lines: number, hasModels: boolean) {
  const start = hasModels ? examineAside : (await import("./examine.ts")).examine;
  let examination: Examination | undefined;
  function examined(): Examination {
    examination ??= start(specimen);
    awaitedLater(examination.ruled);
    awaitedLater(examination.danger);
    return examination;
  }
  if (lines > EXAMINED_AT_ONCE_LINES) examined();
  return examined;
}

/** In a thread of its own, because parsing would hold up the requests to the models. */
function examineAside(workerData: Specimen): Examination {
  const messages = on(new Worker(builtFile("examiner.js"), { workerData }), "message");
  async function next() {
    const [result] = (await messages.next()).value;
    if (typeof result === "string") throw new UserError(result);
    return result;
  }
  const ruled = next();
  return { ruled, danger: ruled.then(next) };
}
