import { z } from "zod";
import { findingSchema, severities } from "./finding.ts";

/** A tool call that a model made, and a digest of the answer. While the answer is the same, so is what it learnt. */
const lookSchema = z.object({ tool: z.string(), input: z.unknown(), seen: z.string() });

/** What a reviewer reports. Outside scripts that stand in for a model rely on this shape. */
export const claimSchema = z.object({
  path: z.string(),
  line: z.number().nullish(),
  quote: z.string().describe("The added or removed line at fault, copied exactly"),
  severity: z.enum(severities),
  category: z.string().describe("logic|security|contract|concurrency|data|performance|tests|docs"),
  title: z.string(),
  body: z.string().describe("A failing case and its cause, in 3 sentences at most. Cite other code as path:line"),
  suggestion: z.string().nullish().describe("Replaces the quoted lines, if that is the whole fix"),
});

const readingSchema = z.object({
  kind: z.literal("reading"),
  /** Digests the reviewer: its model and its instructions. */
  seat: z.string(),
  /** The model that answered, which a fallback can make another than the seat's. */
  model: z.object({ name: z.string(), family: z.string() }),
  /** For each piece of the change that it was shown, digests of the code, its surroundings and its path, with dashes. */
  pieces: z.array(z.string()),
  looks: z.array(lookSchema),
  /** A claim's `line` counts from the start of its piece, so that the two move together. */
  claims: z.array(z.object({ piece: z.string(), claim: claimSchema })),
});

const rulingSchema = z.object({
  kind: z.literal("ruling"),
  /** Digests the finding and the code that it was judged on. */
  key: z.string(),
  looks: z.array(lookSchema),
  verdict: z.enum(["confirmed", "rejected", "unsure"]),
  severity: z.enum(severities),
  /** The verifier's own account, where the claim's was wrong. */
  wording: findingSchema.pick({ title: true, body: true }).optional(),
  /** Absent until a reproduction has been tried. */
  proof: findingSchema.pick({ reproduction: true, notReproduced: true }).optional(),
});

/** A model's finished work, keyed on content so that a later review can reuse it. */
export const noteSchema = z.discriminatedUnion("kind", [readingSchema, rulingSchema]);

export type Claim = z.infer<typeof claimSchema>;
export type Look = z.infer<typeof lookSchema>;
export type Reading = z.infer<typeof readingSchema>;
export type Ruling = z.infer<typeof rulingSchema>;
export type Note = z.infer<typeof noteSchema>;
