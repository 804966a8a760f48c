import { setImmediate } from "node:timers/promises";
import { countBefore, remembered } from "../core/collections.ts";
import { type ChangedFile, type DiffLine, linesOf } from "../core/diff.ts";
import { isTest } from "../core/paths.ts";
import type { RulesConfig } from "../core/rules-config.ts";
import type { Hit as Match, Tree } from "../repo/tree.ts";
import { type CodeFile, memoized } from "./code/code.ts";
import { globOf, languageOf, pastLimit } from "./code/parse.ts";
import { undone } from "./hunks.ts";
import { Side } from "./side.ts";

const MAX_NEIGHBOURS = 25;

const ASIDE =
  /(^|\/)(_?examples?|samples?|demo|docs|_?fixtures?|__(mocks|generated)__|e2e|bench(marks?)?|vendor|third_party|node_modules|dist)\/|\.(stories\.\w+|d\.ts)$/;

/** Whether it is the product's own code. Java's `com/example` is a package, and holds no examples. */
export const isProductCode = (path: string) =>
  !ASIDE.test(path.replace(/\b(main\/java|com|org)\/.*\//, "")) && !isTest(path);

/** A new year in each licence header must not have every file parsed. */
export function editsCode({ path, hunks }: ChangedFile): boolean {
  const isCode = ({ sign, text }: DiffLine) => sign !== " " && !/^\s*(\/\/|# |\* |\/?\*+\/?$|$)/.test(text);
  return languageOf(path) !== undefined && hunks.some(({ lines }) => lines.some(isCode));
}

/** A change as the rules see it. */
export class Change {
  readonly head: Side;
  readonly base: Side;
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #searches = new Map<string, Promise<Match[]>>();
  readonly #removedFrom = new Map<string, ChangedFile>();
  readonly #byPath: Map<string, ChangedFile>;
  #batch: { paths: string[]; texts: Promise<Map<string, string>> } | undefined;
  #paths: Promise<Set<string>> | undefined;

  constructor(
    /** The files to report on. */
    readonly files: ChangedFile[],
    /** With those that are skipped, such as lockfiles. */
    readonly allFiles: ChangedFile[],
    /** The head's files. */
    readonly tree: Tree,
    readonly config: RulesConfig,
    exhaustive = false,
  ) {
    this.head = new Side(
      (path) => this.#read(path),
      (path) => path,
      exhaustive,
    );
    this.base = new Side(
      (path) => this.#oldText(path),
      (path) => this.file(path)?.oldPath ?? path,
      exhaustive,
    );
    this.#byPath = new Map(allFiles.map((file) => [file.path, file]));
    for (const file of files) {
      for (const { text } of linesOf(file, "-")) this.#removedFrom.set(text.trim(), file);
    }
  }

  file(path: string): ChangedFile | undefined {
    return this.#byPath.get(path);
  }

  /** The file that lost a line with this text. */
  removedFrom(text: string): ChangedFile | undefined {
    return this.#removedFrom.get(text.trim());
  }

  /** The added lines, less those that were only moved or indented. */
  newLines(file: ChangedFile): DiffLine[] {
    return linesOf(file, "+").filter(({ text }) => !this.removedFrom(text));
  }

  /** Files that are asked for together are read together, since starting git costs more than reading. */
  #read(path: string): Promise<string | undefined> {
    return remembered(this.#texts, path, async () => {
      this.#batch ??= { paths: [], texts: setImmediate().then(() => this.#readBatch()) };
      this.#batch.paths.push(path);
      return (await this.#batch.texts).get(path);
    });
  }

  #readBatch(): Promise<Map<string, string>> {
    const paths = this.#batch?.paths ?? [];
    this.#batch = undefined;
    return this.tree.readMany(paths);
  }

  /** The files of the head. */
  paths(): Promise<Set<string>> {
    this.#paths ??= this.tree.list().then((paths) => new Set(paths));
    return this.#paths;
  }

  /** Only of the files that changed. */
  async #oldText(path: string): Promise<string | undefined> {
    const file = this.file(path);
    if (!file || file.status === "added" || file.opaque) return undefined;
    const text = file.status === "deleted" ? "" : await this.head.text(path);
    return text === undefined ? undefined : undone(file, text);
  }

  /** Why an edited source file could not be parsed, if it could not. Ask when the rules are done. */
  async whyUnparsed(file: ChangedFile): Promise<string | undefined> {
    if (file.status === "deleted" || !editsCode(file)) return undefined;
    const text = await this.head.text(file.path);
    if (text === undefined) return "over 1 MB, or not text";
    return (
      pastLimit(text) ??
      (text && this.head.givenUp.has(file.path) ? "too deeply nested, or too slow to parse" : undefined)
    );
  }

  /** The lines of the head that match, in the files that the glob takes or in all. */
  search(pattern: string, within?: string): Promise<Match[]> {
    return remembered(this.#searches, `${within}:${pattern}`, () => this.tree.search(pattern, within));
  }

  /** The product's files in the same language that match, nearest first. They show the repository's conventions. */
  async neighbours(path: string, pattern: string): Promise<CodeFile[]> {
    const folders = path.split("/");
    const shared = (other: string) => other.split("/").findIndex((folder, depth) => folder !== folders[depth]);
    const language = languageOf(path);
    const sorted = language ? productPaths(await this.search(pattern, globOf(language))) : [];
    // In sorted order, the paths that share most folders with this one lie next to it.
    const at = countBefore(sorted, (other) => other < path);
    const paths = sorted
      .slice(Math.max(0, at - MAX_NEIGHBOURS), at + MAX_NEIGHBOURS)
      .filter((other) => other !== path)
      .sort((a, b) => shared(b) - shared(a))
      .slice(0, MAX_NEIGHBOURS);
    return (await Promise.all(paths.map((other) => this.head.code(other)))).filter((file) => file !== undefined);
  }
}

const productPaths = memoized((matches: Match[]) =>
  [...new Set(matches.map(({ path }) => path))].filter(isProductCode).sort(),
);
