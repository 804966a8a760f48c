import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { severities } from "./finding.ts";
import { list, section, text } from "./schema.ts";

const ruleIds = [
  "sql-injection",
  "command-injection",
  "path-traversal",
  "unsafe-deserialization",
  "ssrf",
  "open-redirect",
  "xss",
  "missing-input-validation",
  "missing-auth",
  "idor",
  "missing-rate-limit",
  "hardcoded-secret",
  "cors-wildcard",
  "tls-disabled",
  "weak-crypto",
  "workflow-injection",
  "toctou",
  "missing-await",
  "off-by-one",
  "swallowed-error",
  "debug-log",
  "stale-caller",
  "weakened-test",
  "destructive-migration",
  "dropped-column-in-use",
  "stale-lockfile",
  "new-dependency",
  "file-length",
  "import-boundary",
  "todo-comment",
  "untested-change",
  "off-palette",
] as const;

const level = z.enum(["off", ...severities]);
const levels = z.record(z.string(), level);

const custom = z.strictObject({
  id: text.regex(/^[a-z][a-z\d-]*$/, "use lower-case letters, digits and dashes"),
  language: z.enum(["javascript", "typescript", "tsx", "python", "go", "java", "ruby", "rust"]),
  query: text,
  message: text,
  severity: z.enum(severities).default("warning"),
  paths: list.default([]),
});

export const rulesSchema = section({
  profile: z.enum(["default", "strict"]).default("default"),
  levels: levels.default({}),
  overrides: z.array(z.strictObject({ paths: list, levels })).default([]),
  maxFileLines: z.int().positive().optional(),
  boundaries: z.array(z.strictObject({ from: list, deny: list })).default([]),
  palette: z.strictObject({ colors: list.default([]), fonts: list.default([]) }).optional(),
  custom: z.array(custom).default([]),
}).superRefine((rules, context) => {
  const known: string[] = [...ruleIds];
  const refuse = (path: PropertyKey[], message: string) => context.addIssue({ code: "custom", path, message });
  for (const [index, { id }] of rules.custom.entries()) {
    if (known.includes(id)) refuse(["custom", index, "id"], `another rule is called "${id}"`);
    known.push(id);
  }
  const check = (given: object, path: PropertyKey[]) => {
    for (const id of Object.keys(given).filter((each) => !known.includes(each))) {
      refuse([...path, id], `there is no such rule. The nearest is "${closest(id, known)}"`);
    }
  };
  check(rules.levels, ["levels"]);
  for (const [index, override] of rules.overrides.entries()) check(override.levels, ["overrides", index, "levels"]);
});

export type RuleId = (typeof ruleIds)[number];
export type Level = z.infer<typeof level>;
export type RulesConfig = z.infer<typeof rulesSchema>;
