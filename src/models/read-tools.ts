import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { matcher } from "../core/paths.ts";
import { clip } from "../core/text.ts";
import { mask } from "../repo/secrets.ts";
import type { Tree } from "../repo/tree.ts";
import { defineTool, type Tool } from "./tool.ts";

const READ_LINES = 400;
const READ_CHARACTERS = 30_000;
const SEARCH_LINES = 50;
const LISTED_FILES = 200;

export function readTools(tree: Tree): Tool[] {
  return [
    defineTool({
      name: "read",
      description: `Read a file, up to ${READ_LINES} numbered lines at a time.`,
      input: z.object({ path: z.string(), from: z.number().nullish(), to: z.number().nullish() }),
      async run({ path, from, to }) {
        // Masked whole, since a range could cut a secret that spans lines out of recognition.
        const lines = (await mask(await readOrExplain(tree, path))).replace(/\n$/, "").split(/\r?\n/);
        const first = Math.max(1, Math.floor(from ?? 1));
        const wanted = Math.min(to ?? lines.length, lines.length);
        let text = "";
        let next = first;
        for (; next <= wanted && next < first + READ_LINES && text.length < READ_CHARACTERS; next++) {
          text += `${next} ${clip(lines[next - 1] ?? "", 2000)}\n`;
        }
        if (!text) return `${path} has ${lines.length} lines.`;
        return next <= wanted ? `${text}[${lines.length} lines in all; read on from ${next}]` : text;
      },
    }),
    defineTool({
      name: "search",
      description: "Find the lines that match a regular expression, optionally within a file, folder or glob.",
      input: z.object({ pattern: z.string(), path: z.string().nullish() }),
      async run({ pattern, path }) {
        const matches = await tree.search(pattern, path ?? undefined);
        const shown = await mask(firstOf(matches, SEARCH_LINES));
        return shown.replace(/.{240,}/g, (line) => clip(line, 240)) || "No matches.";
      },
    }),
    defineTool({
      name: "list",
      description: "List the files in a folder or matching a glob.",
      input: z.object({ path: z.string().nullish() }),
      async run({ path }) {
        const matches = path && !/^[./]*$/.test(path) ? matcher([path]) : () => true;
        return (
          firstOf(
            (await tree.list()).filter((file) => matches(file)),
            LISTED_FILES,
          ) || "No files."
        );
      },
    }),
  ];
}

export async function readOrExplain(tree: Tree, path: string): Promise<string> {
  const text = await tree.read(path);
  if (text === undefined)
    throw new UserError(`There is no readable text file at ${path}. Paths start at the repository's root.`);
  return text;
}

export function firstOf(lines: string[], limit: number): string {
  const rest = lines.length - limit;
  return [...lines.slice(0, limit), ...(rest > 0 ? [`[${rest} more; narrow the path to see them]`] : [])].join("\n");
}
