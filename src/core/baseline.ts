import { z } from "zod";
import { UserError } from "./errors.ts";
import type { Finding } from "./finding.ts";

export const BASELINE_PATH = ".github/pullproof-baseline.json";

const baselineSchema = z.object({ format: z.literal(1), findings: z.array(z.object({ id: z.string() })) });

/** The ids of the findings that the project has accepted. */
export function parseBaseline(text: string | undefined): Set<string> {
  try {
    return new Set(
      text === undefined ? [] : baselineSchema.parse(JSON.parse(text.trimStart())).findings.map(({ id }) => id),
    );
  } catch (cause) {
    const remedy = 'Upgrade, or write it again with "pullproof review --all --update-baseline".';
    throw new UserError(`${BASELINE_PATH} is damaged, or a newer Pullproof wrote it. ${remedy}`, { cause });
  }
}

/** Only the id is read back. The rest is for whoever reviews the file. */
export function formatBaseline(findings: Finding[]): string {
  const entries = findings.map(({ id, path, category, title }) => ({ id, path, category, title }));
  entries.sort((a, b) => a.path.localeCompare(b.path, "en") || a.id.localeCompare(b.id, "en"));
  return `${JSON.stringify({ format: 1, findings: entries }, null, 2)}\n`;
}
