import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { matcher } from "../core/paths.ts";
import { clipCode, count, listSome } from "../core/text.ts";
import { byFile, lookUpSymbol } from "../repo/mentions.ts";
import { mask, maskLines } from "../repo/secrets.ts";
import type { Hit, Tree } from "../repo/tree.ts";
import { defineTool, type Tool } from "./tool.ts";

const READ_LINES = 300;
const READ_CHARACTERS = 20_000;
const SEARCH_LINES = 40;
const DEFINITION_LINES = 120;
const USE_LINES = 20;
const LISTED_FILES = 200;

/** Other trees that a model may look into, by the name that it gives as `in`. */
export type Elsewhere = (name: string) => Promise<Tree>;

/** Every turn resends these descriptions and all earlier answers, so both are kept short. */
export function readTools(tree: Tree, elsewhere?: Elsewhere): Tool[] {
  const where = elsewhere
    ? {
        in: z.string().optional().describe('"base" for the code before the change, or an installed dependency\'s name'),
      }
    : {};
  const pick = async (input: object) =>
    "in" in input && typeof input.in === "string" && input.in && elsewhere ? elsewhere(input.in) : tree;
  return [
    defineTool({
      name: "read",
      description: `Read up to ${READ_LINES} lines of a file.`,
      input: z.object({ path: z.string(), from: z.number().optional(), to: z.number().optional(), ...where }),
      async run(input) {
        // Masked whole, since a range could cut a secret that spans lines out of recognition.
        const text = await mask(await readOrExplain(await pick(input), input.path));
        return excerpt(text.replace(/\n$/, "").split(/\r?\n/), input.from, input.to);
      },
    }),
    defineTool({
      name: "search",
      description: "Find lines by regex, within a path or glob.",
      input: z.object({ pattern: z.string(), path: z.string().optional(), ...where }),
      async run(input) {
        const files = await pick(input);
        const matches = await files.search(input.pattern, input.path);
        if (matches.length > 0) return showHits(byFile(matches), SEARCH_LINES);
        return input.path && (await listFiles(files, input.path)).length === 0
          ? `No file matches ${input.path}.`
          : "No line matches.";
      },
    }),
    defineTool({
      name: "symbol",
      description: "Show a name's definitions in full (those under path, if given), and all its uses.",
      input: z.object({ name: z.string(), path: z.string().optional() }),
      async run({ name, path }) {
        const bare =
          name
            .replace(/\(.*/, "")
            .split(/[.#]|::/)
            .at(-1) || name;
        const { definitions, uses } = await lookUpSymbol(tree, bare);
        if (definitions.length + uses.length === 0) return `${bare} is nowhere in this repository's code.`;
        const wanted = definitions.filter((definition) => !path || matcher([path])(definition.path)).slice(0, 12);
        const shown = await Promise.all(
          wanted.map((definition) => showDefinition(definition, Math.floor(DEFINITION_LINES / wanted.length))),
        );
        const rest = [...definitions.filter((definition) => !wanted.includes(definition)), ...uses];
        const rows = rest.map((hit) => ({ ...hit, text: hit.text.replace(/\n.*/s, "") }));
        return [...shown, rows.length > 0 ? `Elsewhere:\n${await showHits(byFile(rows), USE_LINES)}` : "No uses."].join(
          "\n",
        );
      },
    }),
  ];
}

export function listTool(tree: Tree): Tool {
  return defineTool({
    name: "list",
    description: "List the files in a folder or matching a glob.",
    input: z.object({ path: z.string().optional() }),
    run: async ({ path }) => firstOf(await listFiles(tree, path), LISTED_FILES) || "No files.",
  });
}

async function listFiles(tree: Tree, path: string | undefined): Promise<string[]> {
  const matches = path && !/^[./]*$/.test(path) ? matcher([path]) : () => true;
  return (await tree.list()).filter((file) => matches(file));
}

function excerpt(lines: string[], from = 1, to = lines.length): string {
  const first = Math.max(1, Math.floor(from));
  const wanted = Math.min(to, lines.length);
  let text = "";
  let next = first;
  let marked = first;
  for (; next <= wanted && next < first + READ_LINES && text.length < READ_CHARACTERS; next++) {
    // A number now and then, between blocks, lets a model cite lines for far less than one on each.
    if (next - marked >= 15 && lines[next - 2] === "") {
      marked = next;
      text += `@@ ${next}\n`;
    }
    text += `${clipCode(lines[next - 1] ?? "", 2000)}\n`;
  }
  if (!text) return `The file has ${count(lines.length, "line")}.`;
  return `@@ ${first}\n${text}${next <= wanted ? `@@ ${next} is next, of ${lines.length}` : ""}`;
}

async function showDefinition({ path, line, text }: Hit, limit: number): Promise<string> {
  const lines = (await mask(text)).split("\n");
  const cut = lines.length > limit ? [`@@ ${line + limit} is next, to ${line + lines.length - 1}`] : [];
  return [`@@ ${line} ${path}`, ...lines.slice(0, limit).map((row) => clipCode(row, 300)), ...cut].join("\n");
}

/** When there are too many, each file gets a share, so that the first files do not hide the others. */
async function showHits(files: Hit[][], limit: number): Promise<string> {
  const total = files.reduce((sum, hits) => sum + hits.length, 0);
  const upTo = (share: number) => files.flatMap((hits) => hits.slice(0, share));
  let share = 2;
  while (share < limit && upTo(share + 1).length <= limit) share++;
  const shown = await maskLines(upTo(share).slice(0, limit));
  const text = shown
    .map(
      ({ path, line, text }, at) =>
        `${path === shown[at - 1]?.path ? "" : `${path}\n`} ${line}: ${clipCode(text, 160)}`,
    )
    .join("\n");
  const listed = new Set(shown.map(({ path, line }) => `${path}:${line}`));
  const cut = files.flatMap((hits) => hits.find(({ path, line }) => !listed.has(`${path}:${line}`))?.path ?? []);
  return cut.length > 0 ? `${text}\n[${total - shown.length} more, in ${listSome(cut, 6)}; search there]` : text;
}

export async function readOrExplain(tree: Tree, path: string): Promise<string> {
  const text = await tree.read(path);
  if (text !== undefined) return text;
  const files = await tree.list();
  const name = path.replace(/\/$/, "");
  const near = files.filter((file) => file.startsWith(`${name}/`) || file.split("/").at(-1) === name.split("/").at(-1));
  throw new UserError(
    `There is no readable text file at ${path}.${near.length > 0 ? ` There are:\n${firstOf(near, 30)}` : ""}`,
  );
}

/** The files nearest the root. */
export function overview(files: string[]): string {
  return firstOf(
    files.toSorted((a, b) => a.split("/").length - b.split("/").length),
    150,
  );
}

export function firstOf(lines: string[], limit: number): string {
  const rest = lines.length - limit;
  return [...lines.slice(0, limit), ...(rest > 0 ? [`[${rest} more; narrow the path to see them]`] : [])].join("\n");
}
