import { z } from "zod";
import { severities } from "./finding.ts";

/** What another tool, such as ESLint or Semgrep, said about a file of the repository. */
export const toolResultSchema = z.object({
  tool: z.string(),
  rule: z.string(),
  severity: z.enum(severities),
  cwes: z.array(z.int()),
  path: z.string(),
  /** Null if it is about the whole file. */
  line: z.int().min(1).nullable(),
  endLine: z.int().min(1).nullable(),
  message: z.string(),
});

export type ToolResult = z.infer<typeof toolResultSchema>;
