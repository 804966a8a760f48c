import { getInput, setFailed } from "@actions/core";
import { messageOf, UserError } from "../core/errors.ts";
import { statusOf } from "../github/hub.ts";
import { RateLimited } from "../github/rate-limit.ts";
import { setUpFetch } from "../repo/network.ts";
import { failUnlessEnded } from "../repo/unfinished.ts";
import { printable } from "../report/printable.ts";
import { workflowHub } from "./hub.ts";

// Loaded on demand, so that the job with the write token never loads the model code.
const modes = {
  review: async () => (await import("./review.ts")).reviewPull,
  work: async () => (await import("./work.ts")).work,
  control: async () => (await import("./control.ts")).controlChanged,
  wake: async () => (await import("./control.ts")).wakeControl,
};

failUnlessEnded(runMode().catch(explain), 1);

async function runMode(): Promise<void> {
  const [, load] = Object.entries(modes).find(([name]) => name === getInput("mode")) ?? [];
  if (!load) throw new UserError(`The input "mode" must be one of ${Object.keys(modes).join(", ")}.`);
  await setUpFetch();
  await (await load())(workflowHub());
}

function explain(error: unknown): void {
  const hint = statusOf(error) === 403 ? " Compare this job's permissions with Pullproof's workflow template." : "";
  const isExpected = error instanceof UserError || error instanceof RateLimited || statusOf(error) !== undefined;
  setFailed(printable(!isExpected && error instanceof Error && error.stack ? error.stack : messageOf(error) + hint));
}
