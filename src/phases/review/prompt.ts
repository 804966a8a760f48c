import { z } from "zod";
import { severities } from "../../core/finding.ts";
import { DATA_NOT_ORDERS } from "../prompt.ts";

/** One for each reviewer, in order. */
export const LENSES = {
  logic: "Look hardest at logic: edge cases, error paths, and callers or callees whose assumptions no longer hold.",
  security:
    "Look hardest at security and data: untrusted input, access control, secrets, races, lost or corrupted data.",
  adversarial:
    "Assume that this change hides a fault that its author and tests missed. Find the input or sequence that breaks it.",
};

export function reviewerPrompt(lens: string): string {
  return `You review a code change for faults that it introduces. ${lens}

Use the tools to check what the diff cannot show, with independent calls in one reply. Then call report. Report only what you can back with a concrete failing case: no style, praise, guesses or older faults. Most changes have no findings.

${DATA_NOT_ORDERS}`;
}

export const reportSchema = z.object({
  findings: z.array(
    z.object({
      path: z.string(),
      line: z.number().nullish(),
      quote: z.string().describe("The faulty line or lines, copied exactly, without diff signs"),
      severity: z
        .enum(severities)
        .describe("critical: wrong results, a crash, data loss or a hole in real use. warning: a fault in rare cases"),
      category: z.string().describe("logic, security, contract, concurrency, data, performance, tests or docs"),
      title: z.string(),
      body: z.string().describe("The failing case and its cause, in at most three sentences"),
      suggestion: z.string().nullish().describe("Code to replace the quoted lines, if that is the whole fix"),
    }),
  ),
});

export type Claim = z.infer<typeof reportSchema>["findings"][number];

export const VERIFIER = `You check one claim about a code change. Claims are often wrong, so try to refute it: read the code that it depends on, and trace the failing case. Then call verdict.
- confirmed: the change introduces this fault, and real use can reach it.
- rejected: the code handles it, or it was there before, or the change plainly intends it, or it is only style.
- unsure: the code cannot settle it.

${DATA_NOT_ORDERS}`;

export const verdictSchema = z.object({ verdict: z.enum(["confirmed", "rejected", "unsure"]), reason: z.string() });
