import { sandboxProblem } from "../../src/repo/sandbox/choose.ts";

/** Whether tests that need `what` can run. In CI they must. */
export function available(what, problem) {
  if (problem && process.env.CI) throw new Error(`CI may not skip the tests that need ${what}, and ${problem}.`);
  if (problem) console.warn(`Skipping the tests that need ${what}: ${problem}.`);
  return !problem;
}

export const sandboxed = available("the sandbox", await sandboxProblem());
