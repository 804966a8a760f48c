import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { z } from "zod";
import { messageOf, UserError } from "../core/errors.ts";
import type { Severity } from "../core/finding.ts";
import { clip } from "../core/text.ts";
import type { ToolResult } from "../core/tool-result.ts";
import type { Tree } from "../repo/tree.ts";

const level = z.enum(["error", "warning", "note", "none"]);
const artifact = z.object({ uri: z.string().optional(), uriBaseId: z.string().optional(), index: z.int().optional() });
const descriptor = z.object({
  id: z.string(),
  shortDescription: z.object({ text: z.string() }).partial().optional(),
  defaultConfiguration: z.object({ level }).partial().optional(),
  properties: z
    .object({ tags: z.array(z.string()), "security-severity": z.coerce.number().catch(0) })
    .partial()
    .optional(),
});
const component = z.object({ name: z.string(), rules: z.array(descriptor).nullish() });

const resultSchema = z.object({
  ruleId: z.string().optional(),
  ruleIndex: z.int().optional(),
  rule: z.object({ id: z.string() }).partial().optional(),
  kind: z.string().default("fail"),
  level: level.optional(),
  baselineState: z.string().optional(),
  suppressions: z.array(z.object({ status: z.string().default("accepted") })).nullish(),
  message: z.object({ text: z.string(), markdown: z.string() }).partial(),
  locations: z
    .array(
      z.object({
        physicalLocation: z
          .object({ artifactLocation: artifact, region: z.object({ startLine: z.int(), endLine: z.int() }).partial() })
          .partial()
          .optional(),
      }),
    )
    .nullish(),
});

const runSchema = z.object({
  tool: z.object({ driver: component, extensions: z.array(component).default([]) }),
  originalUriBaseIds: z.record(z.string(), artifact).default({}),
  artifacts: z.array(z.object({ location: artifact.optional() })).default([]),
  results: z.array(resultSchema).nullish(),
});

const logSchema = z.object({ version: z.literal("2.1.0"), runs: z.array(runSchema) });

export async function readSarifFiles(files: string[], head: Tree): Promise<ToolResult[]> {
  const paths = await head.list();
  const results = files.map(async (file) => {
    const text = await readFile(file, "utf8").catch((error) => {
      throw new UserError(`The SARIF file ${file} cannot be read: ${messageOf(error)}`);
    });
    return readSarif(text, file, paths);
  });
  return (await Promise.all(results)).flat();
}

/** The open results of a SARIF log that lie in one of `paths`, the repository's files. `name` is for messages. */
export function readSarif(text: string, name: string, paths: string[], ranIn = "."): ToolResult[] {
  const locate = locator(paths, ranIn);
  return parse(text, name).runs.flatMap(({ tool: { driver, extensions }, originalUriBaseIds, artifacts, results }) => {
    const rules = new Map([driver, ...extensions].flatMap(({ rules }) => rules ?? []).map((rule) => [rule.id, rule]));
    return (results ?? []).filter(isOpen).flatMap((result): ToolResult[] => {
      const { artifactLocation, region } = result.locations?.[0]?.physicalLocation ?? {};
      const file = artifactLocation?.uri ? artifactLocation : artifacts[artifactLocation?.index ?? -1]?.location;
      const path = file?.uri && locate((originalUriBaseIds[file.uriBaseId ?? ""]?.uri ?? "") + file.uri);
      if (!path) return [];
      const id = result.ruleId ?? result.rule?.id ?? driver.rules?.[result.ruleIndex ?? -1]?.id ?? driver.name;
      const { properties, defaultConfiguration, shortDescription } = rules.get(id) ?? {};
      const line = region?.startLine && region.startLine > 0 ? region.startLine : null;
      return [
        {
          tool: clip(driver.name, 100),
          rule: clip(id, 200),
          severity: severityOf(result.level ?? defaultConfiguration?.level, properties?.["security-severity"]),
          cwes: [...(properties?.tags?.join() ?? "").matchAll(/\bcwe-(\d{1,6})/gi)].map(([, number]) => Number(number)),
          path,
          line,
          endLine: line && Math.max(line, region?.endLine ?? line),
          message: clip(result.message.text ?? result.message.markdown ?? shortDescription?.text ?? id, 1500),
        },
      ];
    });
  });
}

function parse(text: string, name: string): z.infer<typeof logSchema> {
  let json: unknown;
  try {
    json = JSON.parse(text.trim());
  } catch (error) {
    throw new UserError(`${name} is not JSON in UTF-8, so it is not SARIF: ${clip(messageOf(error), 200)}.`);
  }
  const { data, error } = logSchema.safeParse(json);
  if (data) return data;
  const [{ path = [], message = "" } = {}] = error.issues;
  throw new UserError(`${name} is not SARIF 2.1.0. At ${path.join(".") || "its top"}: ${message}.`);
}

function isOpen({ kind, suppressions, baselineState }: z.infer<typeof resultSchema>): boolean {
  const isSuppressed = suppressions?.some(({ status }) => status === "accepted");
  return kind === "fail" && !isSuppressed && baselineState !== "unchanged" && baselineState !== "absent";
}

/** A linter calls a missing semicolon an error, so only a high security score is critical. */
function severityOf(given: z.infer<typeof level> = "warning", securityScore = 0): Severity {
  if (securityScore >= 7) return "critical";
  return given === "error" || given === "warning" ? "warning" : "note";
}

/** Tools write absolute addresses from wherever they ran, or relative ones from the folder that they ran in. */
function locator(paths: string[], ranIn: string): (uri: string) => string | undefined {
  const known = new Set(paths);
  return (uri) => {
    const parts = percentDecode(uri)
      .split(/[\\/]/)
      .filter((part) => part !== ".");
    const path = parts.join("/");
    if (/^(\/|\w+:)/.test(path))
      return parts.map((_, from) => parts.slice(from).join("/")).find((end) => known.has(end));
    const exact = [posix.join(ranIn, path), path].find((each) => known.has(each));
    if (exact) return exact;
    const [only, other] = paths.filter((each) => each.endsWith(`/${path}`));
    return other ? undefined : only;
  };
}
