import { remembered } from "../core/collections.ts";
import type { CodeFile } from "./code/code.ts";
import { languageOf, parseCode, pastLimit } from "./code/parse.ts";
import { type Outline, outlineOf } from "./outline/pieces.ts";

/** Trees take far more memory than their text, so only this much of it stays parsed. */
const MAX_PARSED_CHARACTERS = 5_000_000;

/** The base or the head of a change. It parses each file once. Files go by their paths in the head. */
export class Side {
  /** The files that the parser gave up on. */
  readonly givenUp = new Set<string>();
  readonly #parsed = new Map<string, Promise<CodeFile | undefined>>();
  readonly #outlines = new Map<string, Outline | undefined>();
  #parsedCharacters = 0;

  constructor(
    readonly text: (path: string) => Promise<string | undefined>,
    /** What the file is called on this side. */
    readonly nameOf: (path: string) => string,
    /** Gives no outlines, so that every file is parsed whole. */
    readonly isExhaustive: boolean,
  ) {}

  async code(path: string): Promise<CodeFile | undefined> {
    const text = languageOf(this.nameOf(path)) && (await this.text(path));
    if (!text) return undefined;
    const code = await remembered(this.#parsed, path, () => {
      this.#parsedCharacters += text.length;
      if (this.#parsedCharacters > MAX_PARSED_CHARACTERS) {
        this.#parsed.clear();
        this.#parsedCharacters = text.length;
      }
      return parseCode(this.nameOf(path), text);
    });
    if (!code) this.givenUp.add(path);
    return code;
  }

  /** Undefined if the file must be parsed whole. */
  async outline(path: string): Promise<Outline | undefined> {
    const language = !this.isExhaustive && languageOf(this.nameOf(path));
    const text = language && (await this.text(path));
    if (!language || !text) return undefined;
    return remembered(this.#outlines, path, () =>
      pastLimit(text) ? undefined : outlineOf(this.nameOf(path), language, text),
    );
  }
}
