import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import pLimit from "p-limit";
import { Language, type Node, Parser, type Range } from "web-tree-sitter";
import { remembered } from "../core/collections.ts";
import { builtFile } from "./built.ts";
import { type Grammar, grammarOf, MAX_SOURCE_CHARACTERS } from "./grammars.ts";
import { runtimeExports } from "./walker.ts";

const MAX_PARSE_MS = 2000;
const MAX_NESTING = 1000;
/** The parser copies this much text at each jump. Its own choice is five times more. */
const CHUNK = 1000;

/** In one chunk, since each waits for a turn on this thread. A gzip file ends with its unpacked size. */
const unpack = (packed: Buffer) => promisify(gunzip)(packed, { chunkSize: packed.readUInt32LE(packed.length - 4) + 1 });
const readWasm = (name: string) => unpack(readFileSync(builtFile(`wasm/${name}.wasm.gz`)));

let runtime: Promise<void> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

/** Parsing holds the thread, so files take turns, and requests in flight are served between them. */
const inTurn = pLimit(1);

const startRuntime = (wasmBinary: Uint8Array) => Parser.init(Object.assign(runtimeExports, { wasmBinary }));

async function loadParser(grammar: Grammar): Promise<Parser> {
  runtime ??= readWasm("web-tree-sitter").then(startRuntime);
  const [bytes] = await Promise.all([readWasm(`tree-sitter-${grammar}`), runtime]);
  return new Parser().setLanguage(await Language.load(bytes));
}

const parserFor = (grammar: Grammar) => remembered(parsers, grammar, () => loadParser(grammar));

/** Grammars are unpacked and compiled off the thread, so it pays to ask for them together and early. */
export async function loadGrammars(paths: string[]): Promise<void> {
  await Promise.all(paths.flatMap((path) => grammarOf(path) ?? []).map(parserFor));
}

/**
 * Calls `use` with the file's syntax tree, which is freed when it returns. Undefined for a language with no grammar,
 * and for a file past the limits. Valid code can hold error nodes, so they prove no syntax error.
 * With `includedRanges`, the rest of the text is passed over.
 */
export async function withSyntax<T>(
  path: string,
  text: string,
  use: (root: Node, grammar: Grammar) => T,
  includedRanges?: Range[],
): Promise<T | undefined> {
  const grammar = grammarOf(path);
  if (!grammar || text.length > MAX_SOURCE_CHARACTERS) return undefined;
  if (
    nestsTooDeep(includedRanges?.map(({ startIndex, endIndex }) => text.slice(startIndex, endIndex)).join("") ?? text)
  )
    return undefined;
  const parser = await parserFor(grammar);
  return inTurn(async () => {
    await setImmediate();
    const deadline = performance.now() + MAX_PARSE_MS;
    const tree = parser.parse((at) => text.slice(at, at + CHUNK), null, {
      includedRanges,
      progressCallback: () => performance.now() > deadline,
    });
    if (!tree) return void parser.reset();
    try {
      return use(tree.rootNode, grammar);
    } finally {
      tree.delete();
    }
  });
}

/** Thousands of open brackets exhaust the parser's own stack or memory, and it cannot recover from that. */
function nestsTooDeep(text: string): boolean {
  let [brackets, angles] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const sign = text[at];
    if (sign === "(" || sign === "[" || sign === "{") brackets++;
    else if (sign === ")" || sign === "]" || sign === "}") brackets = Math.max(0, brackets - 1);
    else if (sign !== "<" && sign !== ">" && sign !== ";") continue;
    // Most `<` are comparisons, and never close.
    angles = sign === "<" ? angles + 1 : 0;
    if (brackets + angles > MAX_NESTING) return true;
  }
  return false;
}
