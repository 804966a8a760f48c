import { bubblewrap } from "../../src/repo/sandbox/bubblewrap.ts";
import { runtime } from "../../src/repo/sandbox/runtime.ts";
import { available } from "./sandbox.ts";

/** The names of the sandbox backends that can run here. */
export const backends = [];
for (const [name, backend] of Object.entries(process.platform === "darwin" ? { runtime } : { bubblewrap, runtime }))
  if (available(name, await backend.problem())) backends.push(name);
