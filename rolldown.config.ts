import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { defineConfig, type Plugin } from "rolldown";
import { grammars } from "./src/repo/grammars.ts";

const wasmFiles = [
  "web-tree-sitter/web-tree-sitter.wasm",
  ...grammars.map((grammar) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`),
];

const copyWasm: Plugin = {
  name: "copy-wasm",
  buildStart() {
    for (const file of wasmFiles) {
      const source = readFileSync(createRequire(import.meta.url).resolve(file));
      this.emitFile({ type: "asset", fileName: `wasm/${basename(file)}`, source });
    }
  },
};

/** `src/models/prices.ts` loads the table only for a model that may be in it. */
const copyPrices: Plugin = {
  name: "copy-prices",
  buildStart() {
    const source = readFileSync(createRequire(import.meta.url).resolve("@pydantic/genai-prices"));
    this.emitFile({ type: "asset", fileName: "prices.cjs", source });
  },
};

export default defineConfig({
  input: { cli: "src/cli/main.ts", action: "src/action/main.ts" },
  platform: "node",
  // Only `serve` needs these, and pino starts worker threads from its own files, so they are loaded from node_modules.
  external: ["probot", "pino", "pino-pretty", "prom-client"],
  plugins: [copyPrices, copyWasm],
  output: { dir: "dist", cleanDir: true, chunkFileNames: "chunks/[name]-[hash].js" },
});
