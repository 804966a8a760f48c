import { sandboxProblem } from "../../src/repo/sandbox/choose.ts";

const problem = await sandboxProblem();
if (problem && process.env.CI) throw new Error(`CI may not skip the tests that need the sandbox, and ${problem}.`);
if (problem) console.warn(`Skipping the tests that need the sandbox: ${problem}.`);

export const sandboxed = !problem;
