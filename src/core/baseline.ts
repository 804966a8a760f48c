import { z } from "zod";
import type { Finding } from "./finding.ts";
import { parseStored } from "./json.ts";

export const BASELINE_PATH = ".github/pullproof-baseline.json";

const baselineSchema = z.object({ format: z.literal(1), findings: z.array(z.object({ id: z.string() })) });

/** The ids of the findings that the project has accepted. */
export function parseBaseline(text: string | undefined): Set<string> {
  if (text === undefined) return new Set();
  const remedy = 'Mend it, or write it again with "pullproof review --all --update-baseline".';
  return new Set(parseStored(baselineSchema, text, BASELINE_PATH, remedy).findings.map(({ id }) => id));
}

/** Only the id is read back. The rest is for whoever reviews the file. */
export function formatBaseline(findings: Finding[]): string {
  const entries = findings.map(({ id, path, category, title }) => ({ id, path, category, title }));
  entries.sort((a, b) => a.path.localeCompare(b.path, "en") || a.id.localeCompare(b.id, "en"));
  return `${JSON.stringify({ format: 1, findings: entries }, null, 2)}\n`;
}
