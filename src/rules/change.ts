import { setImmediate } from "node:timers/promises";
import { countBefore, remembered } from "../core/collections.ts";
import { type ChangedFile, type DiffLine, linesOf } from "../core/diff.ts";
import { isTest } from "../core/paths.ts";
import type { RulesConfig } from "../core/rules-config.ts";
import type { Hit as Match, Tree } from "../repo/tree.ts";
import { type CodeFile, type Language, memoized } from "./code/code.ts";
import { globOf, languageOf, parseCode, pastLimit } from "./code/parse.ts";
import { type Outline, outlineOf } from "./outline/pieces.ts";
import { type Side, undone } from "./sides.ts";

/** Trees take far more memory than their text, so only this much of it stays parsed. */
const MAX_PARSED_CHARACTERS = 5_000_000;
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

/** A change as the rules see it. It reads and parses each file once. */
export class Change {
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #parsed = new Map<string, Promise<CodeFile | undefined>>();
  readonly #outlines = new Map<string, Promise<Outline | undefined>>();
  readonly #searches = new Map<string, Promise<Match[]>>();
  readonly #removedFrom = new Map<string, ChangedFile>();
  readonly #byPath: Map<string, ChangedFile>;
  readonly #givenUp = new Set<string>();
  #batch: { paths: string[]; texts: Promise<Map<string, string>> } | undefined;
  #paths: Promise<Set<string>> | undefined;
  #parsedCharacters = 0;

  constructor(
    /** The files to report on. */
    readonly files: ChangedFile[],
    /** With those that are skipped, such as lockfiles. */
    readonly allFiles: ChangedFile[],
    readonly head: Tree,
    readonly config: RulesConfig,
    readonly exhaustive = false,
  ) {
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
  text(path: string): Promise<string | undefined> {
    return remembered(this.#texts, path, async () => {
      this.#batch ??= { paths: [], texts: setImmediate().then(() => this.#readBatch()) };
      this.#batch.paths.push(path);
      return (await this.#batch.texts).get(path);
    });
  }

  #readBatch(): Promise<Map<string, string>> {
    const paths = this.#batch?.paths ?? [];
    this.#batch = undefined;
    return this.head.readMany(paths);
  }

  /** The files of the head. */
  paths(): Promise<Set<string>> {
    this.#paths ??= this.head.list().then((paths) => new Set(paths));
    return this.#paths;
  }

  /** What a changed file was in the base, under whatever name. */
  async oldText(path: string): Promise<string | undefined> {
    const file = this.file(path);
    if (!file || file.status === "added" || file.opaque) return undefined;
    const text = file.status === "deleted" ? "" : await this.text(path);
    return text === undefined ? undefined : undone(file, text);
  }

  oldCode(path: string): Promise<CodeFile | undefined> {
    return this.#parse("base", path);
  }

  async code(path: string): Promise<CodeFile | undefined> {
    const code = await this.#parse("head", path);
    if (!code) this.#givenUp.add(path);
    return code;
  }

  /** Why an edited source file could not be parsed, if it could not. Ask when the rules are done. */
  async whyUnparsed(file: ChangedFile): Promise<string | undefined> {
    if (file.status === "deleted" || !editsCode(file)) return undefined;
    const text = await this.text(file.path);
    if (text === undefined) return "over 1 MB, or not text";
    return (
      pastLimit(text) ?? (text && this.#givenUp.has(file.path) ? "too deeply nested, or too slow to parse" : undefined)
    );
  }

  /** Undefined if the file must be parsed whole. */
  outline(side: Side, path: string): Promise<Outline | undefined> {
    return remembered(this.#outlines, `${side}:${path}`, async () => {
      const name = this.#pathOn(side, path);
      const language = this.exhaustive ? undefined : languageOf(name);
      const text = language && (await this.#textOn(side, path));
      return language && text !== undefined && !pastLimit(text) ? outlineOf(name, language, text) : undefined;
    });
  }

  #pathOn(side: Side, path: string): string {
    return (side === "base" && this.file(path)?.oldPath) || path;
  }

  #textOn(side: Side, path: string): Promise<string | undefined> {
    return side === "base" ? this.oldText(path) : this.text(path);
  }

  async #parse(side: Side, path: string): Promise<CodeFile | undefined> {
    const text = languageOf(this.#pathOn(side, path)) && (await this.#textOn(side, path));
    if (!text) return undefined;
    const key = `${side}:${path}`;
    if (!this.#parsed.has(key)) {
      this.#parsedCharacters += text.length;
      if (this.#parsedCharacters > MAX_PARSED_CHARACTERS) {
        this.#parsed.clear();
        this.#parsedCharacters = text.length;
      }
      this.#parsed.set(key, parseCode(this.#pathOn(side, path), text));
    }
    return this.#parsed.get(key);
  }

  /** The lines of the head that match, in one language's files or in all. */
  search(pattern: string, language?: Language): Promise<Match[]> {
    const within = language && globOf(language);
    return remembered(this.#searches, `${within}:${pattern}`, () => this.head.search(pattern, within));
  }

  /** The product's files in the same language that match, nearest first. They show the repository's conventions. */
  async neighbours(path: string, pattern: string): Promise<CodeFile[]> {
    const folders = path.split("/");
    const shared = (other: string) => other.split("/").findIndex((folder, depth) => folder !== folders[depth]);
    const sorted = productPaths(await this.search(pattern, languageOf(path)));
    // In sorted order, the paths that share most folders with this one lie next to it.
    const at = countBefore(sorted, (other) => other < path);
    const paths = sorted
      .slice(Math.max(0, at - MAX_NEIGHBOURS), at + MAX_NEIGHBOURS)
      .filter((other) => other !== path)
      .sort((a, b) => shared(b) - shared(a))
      .slice(0, MAX_NEIGHBOURS);
    return (await Promise.all(paths.map((other) => this.code(other)))).filter((file) => file !== undefined);
  }
}

const productPaths = memoized((matches: Match[]) =>
  [...new Set(matches.map(({ path }) => path))].filter(isProductCode).sort(),
);
