import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";
import { type Config, configSchema } from "./config.ts";
import { type Mistake, readYaml, wrongValue } from "./yaml.ts";

export const defaultConfig: Config = configSchema.parse({});

export function parseConfig(source: string, file: string): Config {
  const { value, refuse } = readYaml(source, file);
  const result = configSchema.safeParse(value);
  if (result.success) return result.data;
  throw refuse(result.error.issues.flatMap(explain));
}

function explain(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => {
      const path = [...issue.path, key];
      const hint = path.length > 2 && issue.path[0] !== "review" ? issue.message : suggestKey(issue.path, key);
      return { path, message: `unknown key "${path.join(".")}". ${hint}` };
    });
  }
  return [wrongValue(issue)];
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
