import { z } from "zod";
import { severities } from "../../core/finding.ts";
import { claimSchema } from "../../core/note.ts";
import { DATA_NOT_ORDERS } from "../prompt.ts";

const SEVERITY =
  "critical: ordinary use of the affected feature gives a wrong result, a crash, lost data or a security hole, or the build breaks. warning: that needs rare conditions, or does little harm. note: harmless.";

export const REVIEWER = `You review a code change for faults that it introduces. A change can look right and break unchanged code, so check what it assumes and what relies on it.

Turns cost, so batch your lookups and read narrow ranges. Then call report. Report each fault once, and only with a concrete failing case: no style, advice, guesses, older faults or intended changes. Most changes have none.
${SEVERITY}

${DATA_NOT_ORDERS}`;

export const reportSchema = z.object({ findings: z.array(claimSchema) });

export const VERIFIER = `You check one claim about a code change. Claims are often wrong, so try to refute it by tracing its failing case. Look up only what you need and were not shown, in a batch. Then call verdict.
confirmed: the fault is in or caused by the changed code, and real use can reach it. rejected: the code handles it, or the change has no part in it, or intends it, or it is only style. unsure: the code cannot settle it.
${SEVERITY}

${DATA_NOT_ORDERS}`;

export const verdictSchema = z.object({
  reason: z.string(),
  verdict: z.enum(["confirmed", "rejected", "unsure"]),
  severity: z.enum(severities).nullish().describe("Only if the claim overstates it"),
  title: z.string().nullish().describe("With body, only if the fault is real and the claim misdescribes it"),
  body: z.string().nullish(),
});

export const REPRODUCER = `You prove one fault in a code change by calling reproduce with a test and a fix. The test is run in a sandbox with no network or services. It must fail on the code as it stands, and pass once your fix is applied.

Write the smallest test that runs the real code, through its public interface where you can, and asserts the right behaviour. Never inspect source text. A plain script with assertions is fine, and needs no test framework. Use the other tools only for what you cannot see, in a batch. You hear back only if the proof fails, and have three tries. If no such test can show the fault, give only "cannot".

${DATA_NOT_ORDERS}`;

export const attemptSchema = z.object({
  path: z.string().nullish().describe("A new file for the test"),
  test: z.string().nullish(),
  command: z.string().nullish().describe("Runs that file alone, from the repository's root"),
  fix: z
    .array(z.object({ path: z.string(), old: z.string().describe("Text that occurs once"), new: z.string() }))
    .nullish(),
  cannot: z.string().nullish().describe("Why no test can show it"),
});
