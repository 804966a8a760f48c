import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { setOutput } from "@actions/core";
import { type Cost, FREE } from "../core/cost.ts";
import type { PhaseRecord } from "../core/record.ts";
import { artifactName, BUNDLE_FILE, RECORD_FILE, SPEND_FILE, type Ticket } from "../github/names.ts";
import { writeWhole } from "../repo/write-whole.ts";

/** The folder that the next step uploads. It is named before any work, so that a cancelled job still reports its spend. */
export async function openArtifact(ticket: Ticket) {
  const folder = await mkdtemp(path.join(process.env.RUNNER_TEMP ?? tmpdir(), "record-"));
  const artifact = {
    keepSpend: (cost: Cost) => writeWhole(path.join(folder, SPEND_FILE), JSON.stringify(cost)),
    keepRecord: (record: PhaseRecord) => writeWhole(path.join(folder, RECORD_FILE), JSON.stringify(record)),
    keepBundle: (bundle: Uint8Array) => writeFile(path.join(folder, BUNDLE_FILE), bundle),
  };
  artifact.keepSpend(FREE);
  setOutput("artifact", artifactName(ticket));
  setOutput("path", folder);
  return artifact;
}
