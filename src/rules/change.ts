import { type ChangedFile, type DiffLine, linesOf } from "../core/diff.ts";
import { isTest, matcher } from "../core/paths.ts";
import type { RulesConfig } from "../core/rules-config.ts";
import type { Tree } from "../repo/tree.ts";
import type { CodeFile } from "./code/code.ts";
import { languageOf, parseCode } from "./code/parse.ts";

type Side = "base" | "head";

/** Trees take far more memory than their text, so only this much of it stays parsed. */
const MAX_PARSED_CHARACTERS = 5_000_000;
const MAX_NEIGHBOURS = 25;

const isAside = matcher(
  "example examples _examples sample samples demo docs fixtures __mocks__ e2e bench benchmark benchmarks vendor third_party node_modules dist *.stories.* *.d.ts".split(
    " ",
  ),
);

/** Whether it is the product's own code. Java's `com/example` is a package, and holds no examples. */
export const isProductCode = (path: string) =>
  !isTest(path) && !isAside(path.replace(/\b(main\/java|com|org)\/.*\//, ""));

/** A change as the rules see it. It reads and parses each file once. */
export class Change {
  readonly #texts = { base: new Map<string, string | undefined>(), head: new Map<string, string | undefined>() };
  readonly #parsed = new Map<string, Promise<CodeFile | undefined>>();
  readonly #searches = new Map<string, Promise<Match[]>>();
  readonly #removedFrom = new Map<string, ChangedFile>();
  readonly #byPath: Map<string, ChangedFile>;
  #parsedCharacters = 0;

  constructor(
    /** The files to report on. */
    readonly files: ChangedFile[],
    /** With those that are skipped, such as lockfiles. */
    readonly allFiles: ChangedFile[],
    readonly trees: Record<Side, Tree>,
    readonly config: RulesConfig,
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

  /** Reads many files in one go, ahead of their use. */
  async load(side: Side, paths: string[]): Promise<void> {
    const missing = paths.filter((path) => !this.#texts[side].has(path));
    const texts = await this.trees[side].readMany(missing);
    for (const path of missing) this.#texts[side].set(path, texts.get(path));
  }

  async text(side: Side, path: string): Promise<string | undefined> {
    await this.load(side, [path]);
    return this.#texts[side].get(path);
  }

  async code(side: Side, path: string): Promise<CodeFile | undefined> {
    const text = languageOf(path) && (await this.text(side, path));
    if (!text) return undefined;
    const key = `${side}:${path}`;
    if (!this.#parsed.has(key)) {
      this.#parsedCharacters += text.length;
      if (this.#parsedCharacters > MAX_PARSED_CHARACTERS) {
        this.#parsed.clear();
        this.#parsedCharacters = text.length;
      }
      this.#parsed.set(key, parseCode(path, text));
    }
    return this.#parsed.get(key);
  }

  /** The lines of the head that match. */
  search(pattern: string): Promise<Match[]> {
    const search =
      this.#searches.get(pattern) ?? this.trees.head.search(pattern).then((lines) => lines.flatMap(toMatch));
    this.#searches.set(pattern, search);
    return search;
  }

  /** The product's files in the same language that match, nearest first. They show the repository's conventions. */
  async neighbours(path: string, pattern: string): Promise<CodeFile[]> {
    const folders = path.split("/");
    const shared = (other: string) => other.split("/").findIndex((folder, depth) => folder !== folders[depth]);
    const paths = [...new Set((await this.search(pattern)).map((match) => match.path))]
      .filter((other) => other !== path && languageOf(other) === languageOf(path))
      .map((other) => ({ other, depth: shared(other) }))
      .sort((a, b) => b.depth - a.depth)
      .slice(0, MAX_NEIGHBOURS * 4)
      .flatMap(({ other }) => (isProductCode(other) ? other : []))
      .slice(0, MAX_NEIGHBOURS);
    await this.load("head", paths);
    return (await Promise.all(paths.map((other) => this.code("head", other)))).filter((file) => file !== undefined);
  }
}

interface Match {
  path: string;
  line: number;
  text: string;
}

function toMatch(found: string): Match[] {
  const [, path, line, text = ""] = /^(.+?):(\d+):(.*)/s.exec(found) ?? [];
  return path ? [{ path, line: Number(line), text }] : [];
}
