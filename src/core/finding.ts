import { z } from "zod";
import { digest, oneLine } from "./text.ts";

/** Worst first. */
export const severities = ["critical", "warning", "note"] as const;
export type Severity = (typeof severities)[number];

export const findingSchema = z.object({
  id: z.string().regex(/^[0-9a-f]+$/),
  /** The id that each of its lines would have alone. With them, a review that quotes an overlapping range finds it again. */
  marks: z.array(z.string().regex(/^[0-9a-f]+$/)).optional(),
  category: z.string(),
  severity: z.enum(severities),
  standing: z.enum(["unverified", "confirmed", "reproduced"]),
  blocking: z.boolean(),
  path: z.string(),
  line: z.int().min(1),
  endLine: z.int().min(1),
  /** Whether one hunk of the diff holds the whole range, which GitHub demands of an inline comment. */
  inline: z.boolean(),
  title: z.string(),
  body: z.string(),
  /** Replaces the whole of `line` to `endLine`. */
  suggestion: z.string().nullable(),
  sources: z.array(z.string()),
  /** The test that failed on the head and passed with `fix`, a diff. Set when the standing is `reproduced`. */
  reproduction: z
    .object({ path: z.string(), test: z.string(), command: z.string(), output: z.string(), fix: z.string() })
    .optional(),
  /** Why a try at reproducing it came to nothing. */
  notReproduced: z.string().optional(),
});

export type Finding = z.infer<typeof findingSchema>;

/** Leaves out wording and line numbers, so that the same fault keeps its id from one push to the next. */
export function findingId(path: string, category: string, code: string): string {
  return digest([path, category, oneLine(code)]).slice(0, 12);
}

export function keysOf({ id, marks = [] }: Finding): string[] {
  return [...new Set([id, ...marks])];
}

/** Whether this is the fault that an earlier review knew by one of `keys`: of one kind, on some of the same code. */
export function isKnownBy(finding: Finding, keys: string[]): boolean {
  return keysOf(finding).some((key) => keys.includes(key));
}

/** The same faulty code twice in a file is two findings, and dismissing one must not dismiss the other. */
export function withDistinctIds(findings: Finding[]): Finding[] {
  const seen = new Map<string, number>();
  return findings.map((finding) => {
    const earlier = seen.get(finding.id) ?? 0;
    seen.set(finding.id, earlier + 1);
    return earlier === 0 ? finding : { ...finding, id: findingId(finding.path, finding.id, String(earlier)) };
  });
}

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return severities.indexOf(severity) <= severities.indexOf(floor);
}

export function blocks({ severity, standing }: Pick<Finding, "severity" | "standing">, failOn: Severity): boolean {
  return isConfirmed({ standing }) && isAtLeast(severity, failOn);
}

export function worstFirst(a: Finding, b: Finding): number {
  return (
    Number(b.blocking) - Number(a.blocking) ||
    severities.indexOf(a.severity) - severities.indexOf(b.severity) ||
    a.path.localeCompare(b.path, "en") ||
    a.line - b.line
  );
}

export function isConfirmed({ standing }: Pick<Finding, "standing">): boolean {
  return standing !== "unverified";
}
