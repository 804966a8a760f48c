import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import type { Tree } from "../../repo/tree.ts";

const notes = (description: string) => z.array(z.string()).default([]).describe(description);

/** What the builder says of its work. None of it is evidence. */
export const accountSchema = z.object({
  subject: z.string().min(1).describe("A commit subject, at most 70 characters"),
  summary: z.string().describe("What changed, in a few sentences"),
  why: z.string().default("").describe("The need behind it, in a line"),
  walkthrough: z.string().default("").describe("For a reviewer, in under 100 words: what to read first, and why"),
  tests: z
    .array(z.object({ criterion: z.string(), path: z.string(), name: z.string() }))
    .default([])
    .describe("The tests for each criterion's id, named exactly as written in the file"),
  decisions: notes("Choices that the code does not explain; usually none"),
  rejected: notes("Ways that you tried or ruled out, and why"),
  lessons: notes("What surprised you here and would save the next engineer time"),
});

export type Account = z.infer<typeof accountSchema>;
export type NamedTest = Account["tests"][number];

/** Those whose name stands in their file, and not merely as part of a longer word. */
export async function existingTests(tests: NamedTest[], tree: Tree): Promise<NamedTest[]> {
  const texts = await tree.readMany(tests.map(({ path }) => path));
  const unescaped = (text: string) => oneLine(text.replaceAll("\\", ""));
  return tests.filter(({ path, name }) => {
    const pattern = unescaped(name).replace(/[$()*+.?[\]^{|}]/g, "\\$&");
    return pattern && new RegExp(`(?<!\\w)${pattern}(?!\\w)`).test(unescaped(texts.get(path) ?? ""));
  });
}

export async function faultsInNamedTests(tests: NamedTest[], criteria: string[], tree: Tree): Promise<string[]> {
  const claimed = tests.filter(({ criterion }) => criteria.includes(criterion));
  const existing = await existingTests(claimed, tree);
  const untested = criteria.filter((id) => !claimed.some(({ criterion }) => criterion === id));
  return [
    ...claimed.filter((test) => !existing.includes(test)).map(({ path, name }) => `${path} has no test "${name}".`),
    ...(untested.length > 0 ? [`You named no test for ${untested.join(", ")}.`] : []),
  ];
}
