import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "rolldown";
import { licences } from "./scripts/licences.ts";
import { grammars } from "./src/repo/grammars.ts";

const { resolve } = createRequire(import.meta.url);

const wasmFiles = [
  "web-tree-sitter/web-tree-sitter.wasm",
  ...grammars.map((grammar) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`),
].map((file) => resolve(file));

/** `src/models/prices.ts` loads the table only for a model that may be in it. */
const priceTable = resolve("@pydantic/genai-prices");

const copyAssets: Plugin = {
  name: "copy-assets",
  buildStart() {
    this.emitFile({ type: "asset", fileName: "package.json", source: '{ "type": "commonjs" }\n' });
    this.emitFile({ type: "asset", fileName: "prices.cjs", source: readFileSync(priceTable) });
    // Unpacked, the grammars would take half of what the Action may weigh.
    for (const file of wasmFiles)
      this.emitFile({ type: "asset", fileName: `wasm/${basename(file)}.gz`, source: gzipSync(readFileSync(file)) });
  },
};

// Every package is bundled, so neither the Action nor the npm package installs anything.
export default defineConfig({
  input: { cli: "src/cli/main.ts", action: "src/action/main.ts", examiner: "src/phases/review/examiner.ts" },
  platform: "node",
  // Its main entry hides what it requires from a bundler.
  resolve: { alias: { "jsonc-parser": resolve("jsonc-parser/lib/esm/main.js") } },
  plugins: [copyAssets, licences([priceTable, ...wasmFiles])],
  // CommonJS, because Node 20 can keep no compiled code of a module. See src/repo/warm-start.ts.
  output: {
    dir: "dist",
    cleanDir: true,
    format: "cjs",
    strict: true,
    dynamicImportInCjs: false,
    chunkFileNames: "chunks/[name]-[hash].cjs",
  },
});
