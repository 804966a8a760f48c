import { z } from "zod";
import { type Config, configSchema } from "./config.ts";
import { newerFormatIn } from "./json.ts";
import { type Mistake, nearestWord, readYaml, wrongValue } from "./yaml.ts";

type Node = z.core.JSONSchema.JSONSchema;

export const defaultConfig: Config = configSchema.parse({});

export function parseConfig(source: string, file: string): Config {
  const { value, refuse } = readYaml(source, file);
  // Its other keys may mean something else, so they are not judged.
  const newer = newerFormatIn(value);
  if (newer) throw refuse([{ path: ["format"], message: `this file ${newer}` }]);
  const result = configSchema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const shape = z.toJSONSchema(configSchema, { io: "input" });
  throw refuse(result.error.issues.flatMap((issue) => explain(issue, shape)));
}

function explain(issue: z.core.$ZodIssue, shape: Node): Mistake[] {
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => {
      const path = [...issue.path, key];
      return { path, message: `unknown key "${path.join(".")}". ${suggestKey(shape, issue.path, key)}` };
    });
  }
  const mistake = wrongValue(issue);
  const keys = issue.code === "invalid_type" && issue.expected === "object" ? keysAt(shape, issue.path) : [];
  return [keys.length > 0 ? { ...mistake, message: `${mistake.message} ${listKeys(keys)}` } : mistake];
}

const listKeys = (keys: string[]) => `The keys here are ${keys.join(", ")}.`;

function keysAt(shape: Node, path: PropertyKey[]): string[] {
  const inner = (node: Node | undefined, part: PropertyKey) =>
    (node?.properties?.[String(part)] ?? node?.items ?? node?.additionalProperties) as Node | undefined;
  return Object.keys(path.reduce<Node | undefined>(inner, shape)?.properties ?? {});
}

function suggestKey(shape: Node, parent: PropertyKey[], key: string): string {
  const siblings = keysAt(shape, parent);
  const known = keysAt(shape, []).flatMap((section) => [
    section,
    ...keysAt(shape, [section]).map((inner) => `${section}.${inner}`),
  ]);
  const [section, inner] = key.split(".");
  if (inner && known.includes(key)) return `Write "${inner}:" on its own line, indented under "${section}:".`;
  const nearest = nearestWord(key, siblings);
  // A known name in the wrong section is a likelier mistake than a misspelling.
  const named = (name?: string) => known.filter((each) => each.split(".").at(-1) === name);
  const elsewhere =
    parent.length > 1
      ? []
      : named(
          nearest
            ? key
            : nearestWord(
                key,
                known.map((each) => each.replace(/.*\./, "")),
              ),
        );
  const meant = elsewhere.length > 0 ? elsewhere : nearest ? [[...parent, nearest].join(".")] : [];
  return meant.length > 0 ? `Did you mean "${meant.join('" or "')}"?` : listKeys(siblings);
}
