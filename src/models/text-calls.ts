import { z } from "zod";
import type { Declaration } from "./declare.ts";

const namedCall = z.object({ name: z.string(), arguments: z.looseObject({}) });

/** For a model that cannot be given tools in any other way. */
export function describeTools(tools: Declaration[]): string {
  return [
    'To call a tool, reply with one JSON object and nothing else: {"name": "<tool>", "arguments": {...}}. The tools:',
    ...tools.map(({ name, description, schema }) => `${name}: ${description} Arguments: ${JSON.stringify(schema)}`),
  ].join("\n");
}

/** Reads a reply that has no tool call. JSON that names no tool is taken as the arguments of `finish`. */
export function callInText(text: string, finish: string): { toolName: string; input: unknown } {
  // A draft in a model's reasoning is not its answer.
  const input = jsonIn(text.replace(/^\s*<think>.*?(<\/think>|$)/s, ""));
  const named = namedCall.safeParse(input).data;
  return named ? { toolName: named.name, input: named.arguments } : { toolName: finish, input };
}

/** It often comes inside a fence, or after a sentence that has braces of its own. */
function jsonIn(text: string): unknown {
  const fenced = [...text.matchAll(/^```json\s*$(.*?)^```/gms)].map(([, body = ""]) => body);
  // Of two answers, neither can be taken for the real one.
  for (const candidate of [text, ...(fenced.length === 1 ? fenced : [])]) {
    try {
      return JSON.parse(candidate.slice(candidate.indexOf("{"), candidate.lastIndexOf("}") + 1));
    } catch {}
  }
  return undefined;
}
