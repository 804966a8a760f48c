import { stripVTControlCharacters } from "node:util";
import type { Signal } from "../core/facts.ts";
import { trimFailure } from "../core/failure.ts";
import type { CommandRun } from "../core/record.ts";
import { ciCommand } from "../core/repair.ts";
import { mask } from "../repo/secrets.ts";
import { dataUnless, type Hub, rereadAfterFaults } from "./hub.ts";

/** A matrix fails many times for one cause. */
const MAX_LOGS = 3;
const MAX_LINES = 20_000;

/** The step that failed, without the runner's timestamps, its listing of the environment, or the steps around it. */
export function failedStep(log: string): string {
  const text = stripVTControlCharacters(log).replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, "");
  const lines = text.split(/\r?\n/);
  const lastError = lines.findLastIndex((line) => line.startsWith("##[error]"));
  const upToError = lastError < 0 ? lines : lines.slice(0, lastError + 1);
  const start = upToError.findLastIndex((line) => line.startsWith("##[group]Run "));
  const step = upToError.slice(Math.max(start, 0));
  if (start >= 0) step.splice(1, step.indexOf("##[endgroup]"));
  return step
    .slice(-MAX_LINES)
    .map((line) => line.replace(/^##\[\w+\]/, ""))
    .join("\n");
}

/** Fills in the output of the failures that are CI's. Secrets are masked first, since a cut one is no longer recognised. */
export function withCiLogs(hub: Hub, failures: CommandRun[], jobs: Signal[]): Promise<CommandRun[]> {
  const fill = async (failure: CommandRun): Promise<CommandRun> => {
    const index = jobs.findIndex(({ name }) => ciCommand(name) === failure.command);
    const job_id = jobs[index]?.failedJob;
    if (!job_id) return failure;
    if (index >= MAX_LOGS) return { ...failure, output: "Its log is left out." };
    const download = () => hub.api.rest.actions.downloadJobLogsForWorkflowRun({ ...hub.at, job_id });
    const log = await rereadAfterFaults(() => dataUnless<unknown>([403, 404, 410], download()));
    const output = typeof log === "string" ? trimFailure(await mask(failedStep(log))) : "Its log could not be read.";
    return { ...failure, output };
  };
  return Promise.all(failures.map(fill));
}
