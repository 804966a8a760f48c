// The entry of the thread that `examineAside` starts.
import { parentPort, workerData } from "node:worker_threads";
import { asUserError } from "../../core/errors.ts";
import { keepCompiledChunks } from "../../repo/warm-start.ts";

keepCompiledChunks();
void import("./examine.ts").then(async ({ examine }) => {
  const { ruled, danger } = examine(workerData);
  // An error would lose its class on the way, so a user's mistake goes as its message.
  const parts = [ruled, danger].map((part) => part.catch((error) => asUserError(error).message));
  for (const part of parts) parentPort?.postMessage(await part);
});
