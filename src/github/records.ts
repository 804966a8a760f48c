import { unzipSync } from "fflate";
import type { z } from "zod";
import { type Cost, costSchema, FREE } from "../core/cost.ts";
import { parseJson, refuseNewer } from "../core/json.ts";
import { type PhaseRecord, passed, recordSchema } from "../core/record.ts";
import { type Api, dataUnless, type Hub, PAGE } from "./hub.ts";
import {
  artifactName,
  BUNDLE_FILE,
  isRunOf,
  jobName,
  RECORD_FILE,
  runTitle,
  SPEND_FILE,
  type Ticket,
  WORK_WORKFLOW,
} from "./names.ts";

const MAX_ARTIFACT_BYTES = 100_000_000;

export type Run = Awaited<ReturnType<Api["rest"]["actions"]["getWorkflowRun"]>>["data"];
export type RunResult = { time?: { endedAt: string; durationMs: number } } & (
  | { state: "running" }
  | { state: "lost"; spent?: Cost }
  | { state: "recorded"; record: PhaseRecord; bundle?: Uint8Array }
);

const LOST = { state: "lost" } as const;

/** Only a dispatch runs the default branch's copy of a workflow, so only its account can be trusted. */
export function isRunFor(run: Run, ticket: Ticket): boolean {
  return (
    run.event === "repository_dispatch" &&
    isRunOf(run, WORK_WORKFLOW) &&
    run.head_repository.id === run.repository.id &&
    run.display_title === runTitle(ticket)
  );
}

/** A record counts only if it comes from the ticket's own run, and that phase's job ended as the record says. */
export async function readRun(hub: Hub, run: Run, ticket: Ticket): Promise<RunResult> {
  if (!isRunFor(run, ticket)) return LOST;
  const { api, at } = hub;
  const { data } = await api.rest.actions.listJobsForWorkflowRun({ ...at, ...PAGE, run_id: run.id, filter: "all" });
  // The first attempt alone counts, so that the "re-run" button cannot replace a verdict.
  const jobs = data.jobs.filter(({ name, run_attempt }) => name === jobName(ticket) && (run_attempt ?? 1) === 1);
  const [job] = jobs;
  if (job?.status !== "completed") return run.status === "completed" ? LOST : { state: "running" };

  const files = await downloadArtifact(hub, run, artifactName(ticket));
  const record = parseFile(recordSchema, files?.[RECORD_FILE]);
  // Taken for lost, it would be paid for again and be no easier to read.
  if (!record) refuseNewer(`The record of ${run.html_url}`, new TextDecoder().decode(files?.[RECORD_FILE]));
  const endedAt = job.completed_at ?? run.updated_at;
  const time = { endedAt, durationMs: Date.parse(endedAt) - Date.parse(job.started_at) };
  // A deploy's record is rewritten at each step, and says how far it got however the job was stopped.
  const wasCutOff = record?.phase === "ship" && !passed(record) && job.conclusion !== "success";
  const counts =
    record?.key === ticket.key &&
    record.phase === ticket.phase &&
    jobs.length === 1 &&
    (wasCutOff || job.conclusion === (passed(record) ? "success" : "failure"));
  if (counts) return { state: "recorded", time, record, bundle: files?.[BUNDLE_FILE] };
  const ourSteps = job.steps?.filter(({ name }) => /pullproof/i.test(name)) ?? [];
  const neverBegan =
    job.conclusion === "cancelled" &&
    ourSteps.length > 0 &&
    ourSteps.every(({ conclusion }) => conclusion === "skipped");
  return { state: "lost", time, spent: neverBegan ? FREE : parseFile(costSchema, files?.[SPEND_FILE]) };
}

export async function readRunById(hub: Hub, id: number, ticket: Ticket): Promise<RunResult> {
  const run = await dataUnless([404], hub.api.rest.actions.getWorkflowRun({ ...hub.at, run_id: id }));
  return run ? readRun(hub, run, ticket) : LOST;
}

async function downloadArtifact({ api, at }: Hub, run: Run, name: string) {
  const artifacts = await api.paginate(api.rest.actions.listArtifactsForRepo, { ...at, ...PAGE, name });
  const artifact = artifacts.find(({ workflow_run, expired }) => workflow_run?.id === run.id && !expired);
  if (!artifact || artifact.size_in_bytes > MAX_ARTIFACT_BYTES) return undefined;
  const zip = await dataUnless(
    [404, 410],
    api.rest.actions.downloadArtifact({ ...at, artifact_id: artifact.id, archive_format: "zip" }),
  );
  if (!(zip instanceof ArrayBuffer)) return undefined;
  return unzipSync(new Uint8Array(zip), {
    filter: (file) =>
      [RECORD_FILE, BUNDLE_FILE, SPEND_FILE].includes(file.name) && file.originalSize <= MAX_ARTIFACT_BYTES,
  });
}

function parseFile<T>(schema: z.ZodType<T>, bytes: Uint8Array | undefined): T | undefined {
  return parseJson(schema, new TextDecoder().decode(bytes));
}
