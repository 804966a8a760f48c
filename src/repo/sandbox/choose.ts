import { UserError } from "../../core/errors.ts";
import type { Backend } from "./backend.ts";
import { bubblewrap } from "./bubblewrap.ts";

async function chooseBackend(): Promise<Backend> {
  const name = process.env.PULLPROOF_SANDBOX || (process.platform === "darwin" ? "runtime" : "bubblewrap");
  if (name === "bubblewrap") return bubblewrap;
  if (name === "runtime") return (await import("./runtime.ts")).runtime;
  throw new UserError(`PULLPROOF_SANDBOX must be bubblewrap or runtime, and it is "${name}".`);
}

/** Why the sandbox cannot run here, if it cannot. */
export async function sandboxProblem(): Promise<string | undefined> {
  return (await chooseBackend()).problem();
}

export async function requireSandbox(): Promise<Backend> {
  const problem = await sandboxProblem();
  if (!problem) return chooseBackend();
  throw new UserError(
    `The project's code runs only in a sandbox, and ${problem}. To run it with your own rights, pass --no-sandbox (the Action's input is "sandbox: false").`,
  );
}
