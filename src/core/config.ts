import { z } from "zod";
import { checksSchema, setupSchema } from "./commands-config.ts";
import { severities } from "./finding.ts";
import { metricsSchema } from "./metrics-config.ts";
import { modelsSchema } from "./models-config.ts";
import { rulesSchema } from "./rules-config.ts";
import { list, listOf, section, text } from "./schema.ts";
import { shipSchema } from "./ship-config.ts";

export const CONFIG_PATHS = [".github/pullproof.yml", ".github/pullproof.yaml"];

const amount = z.number().positive();

function isPattern(source: string): boolean {
  try {
    return !new RegExp(source).test("");
  } catch {
    return false;
  }
}

export const configSchema = section({
  format: z.literal(1).default(1),
  models: modelsSchema,
  setup: setupSchema.optional(),
  checks: checksSchema.optional(),
  mask: listOf(text.refine(isPattern, "it must be a regular expression that matches some text")).default([]),
  risk: section({
    low: list.default([]),
    medium: list.default([]),
    high: list.default([]),
    danger: list.default([]),
  }),
  review: section({
    on: z.enum(["ready", "request", "always"]).default("ready"),
    failOn: z.enum(severities).default("critical"),
    ignore: list.default([]),
    paths: z.record(z.string(), text).default({}),
    lenses: z.array(z.strictObject({ name: text, prompt: text, paths: list.default(["*"]) })).default([]),
    reproduce: z.boolean().default(true),
    maxComments: z.int().min(0).max(30).default(10),
  }),
  rules: rulesSchema,
  plan: section({
    approval: z.enum(["risky", "always", "never"]).default("risky"),
  }),
  build: section({
    repairs: z.int().min(0).max(10).default(2),
    worktrees: z.int().min(1).max(5).default(5),
  }),
  metrics: metricsSchema,
  merge: section({
    mode: z.enum(["approved", "auto", "never"]).default("approved"),
    method: z.enum(["squash", "merge", "rebase"]).default("squash"),
    ci: list.default([]),
    ignore: list.default([]),
    selfApprove: z.boolean().default(false),
    skipPushWorkflows: z.boolean().default(false),
  }),
  ship: shipSchema.optional(),
  sandbox: section({
    env: list.default([]),
    ports: listOf(z.int().min(1024).max(65535), "number").default([]),
    timeoutMinutes: amount.max(360).default(15),
  }),
  budget: section({
    reviewUsd: amount.default(3),
    issueUsd: amount.default(15),
    dailyUsd: amount.default(50),
    runs: z.int().min(1).default(60),
    reviewTokens: amount.default(1_500_000),
    issueTokens: amount.default(7_500_000),
    dailyTokens: amount.default(25_000_000),
  }),
});

export type Config = z.infer<typeof configSchema>;
