import { closest } from "fastest-levenshtein";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { type Config, configSchema } from "./config.ts";
import { messageOf, UserError } from "./errors.ts";

export const defaultConfig: Config = configSchema.parse({});

export function parseConfig(source: string, file: string): Config {
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false });
  const at = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;
  const [syntaxError] = document.errors;
  if (syntaxError) throw new UserError(`${at(syntaxError.pos[0])}: this is not valid YAML. ${syntaxError.message}.`);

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
    throw new UserError(
      `${file}: this is not valid YAML. ${messageOf(error)}. Put quotes around a value that starts with *.`,
    );
  }
}

function explain(issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string }[] {
  const name = issue.path.join(".") || "the file";
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => {
      const path = [...issue.path, key];
      return { path, message: `unknown key "${path.join(".")}". Did you mean "${nearestKey(issue.path, key)}"?` };
    });
  }
  const expected = issue.code === "invalid_value" ? `must be one of ${issue.values.join(", ")}` : issue.message;
  return [{ path: issue.path, message: `${name}: ${expected.replace("Invalid input: ", "")}.` }];
}

const knownKeys = Object.entries(configSchema.parse({ setup: [], checks: [] })).flatMap(([key, value]) => [
  key,
  ...(Array.isArray(value) ? [] : Object.keys(value).map((inner) => `${key}.${inner}`)),
]);

/** A known name in the wrong section is a likelier mistake than a misspelling. */
function nearestKey(parent: PropertyKey[], key: string): string {
  const misplaced = knownKeys.find((known) => known.split(".").at(-1) === key);
  return misplaced ?? closest([...parent, key].join("."), knownKeys);
}

function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
