import { closest, distance } from "fastest-levenshtein";
import { type Document, isAlias, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { type Config, configSchema } from "./config.ts";
import { messageOf, UserError } from "./errors.ts";

export const defaultConfig: Config = configSchema.parse({});

export function parseConfig(source: string, file: string): Config {
  if (source.includes("\0")) throw new UserError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, logLevel: "error" });
  const at = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;
  const [syntaxError] = document.errors;
  if (syntaxError) {
    const cause = syntaxError.code === "MULTIPLE_DOCS" ? 'Remove the "---" between its parts' : syntaxError.message;
    throw new UserError(`${at(syntaxError.pos[0])}: this is not valid YAML. ${cause}.`);
  }
  visit(document, {
    Node(_key, node) {
      // YAML would take the ! of "! grep TODO" for a tag and drop it, which turns the check around.
      const sign = node.tag ? "!" : isAlias(node) && !node.resolve(document) ? "*" : undefined;
      if (sign) throw new UserError(`${at(node.range?.[0] ?? 0)}: put quotes around a value that starts with ${sign}.`);
    },
  });

  const result = configSchema.safeParse(toValue(document, file));
  if (result.success) return result.data;
  const mistakes = result.error.issues.flatMap(explain);
  throw new UserError(mistakes.map(({ path, message }) => `${at(offsetOf(document, path))}: ${message}`).join("\n"));
}

function toValue(document: Document, file: string): unknown {
  try {
    // A key with nothing after it, as when its entries are commented out, means "not set".
    return document.toJS({ reviver: (_key, value) => value ?? undefined });
  } catch (error) {
    throw new UserError(`${file}: this is not valid YAML. ${messageOf(error)}.`);
  }
}

function explain(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string }[] {
  const name = issue.path.filter((part) => typeof part === "string").join(".") || "the file";
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => {
      const path = [...issue.path, key];
      const hint = path.length > 2 && issue.path[0] !== "review" ? issue.message : suggestKey(issue.path, key);
      return { path, message: `unknown key "${path.join(".")}". ${hint}` };
    });
  }
  const subject = typeof issue.path.at(-1) === "number" ? `each entry of ${name}` : name;
  return [{ path: issue.path, message: `${subject} ${demand(issue)}.` }];
}

const TYPES: Record<string, string> = {
  string: "text: fill it in, or put quotes around it",
  boolean: "true or false",
  number: "a plain number, with no quotes, units or separators",
  int: "a whole number",
  array: 'a list, with "- " before each entry',
  record: 'a set of "key: value" lines',
  object: 'a set of "key: value" lines',
};

function demand(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? issue.expected}`;
    case "too_big":
      return `must be at most ${issue.maximum}`;
    case "too_small":
      if (issue.origin === "string") return "must not be empty";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    default:
      return `is not valid: ${issue.message}`;
  }
}

const knownKeys = Object.entries(configSchema.parse({ setup: [], checks: [] })).flatMap(([key, value]) => [
  key,
  ...(Array.isArray(value) ? [] : Object.keys(value).map((inner) => `${key}.${inner}`)),
]);

function suggestKey(parent: PropertyKey[], key: string): string {
  const given = [...parent, key].join(".");
  // A known name in the wrong section is a likelier mistake than a misspelling.
  const misplaced = knownKeys.find((known) => known.split(".").at(-1) === key);
  const nearest = misplaced ?? closest(given, knownKeys);
  const [section, inner] = nearest.split(".");
  if (nearest === given) return `Write "${inner}:" on its own line, indented under "${section}:".`;
  if (misplaced || distance(given, nearest) <= 3) return `Did you mean "${nearest}"?`;
  const siblings = knownKeys
    .map((known) => known.split("."))
    .filter((path) => path.slice(0, -1).join() === parent.join());
  return `The keys here are ${siblings.map((path) => path.at(-1)).join(", ")}.`;
}

function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
