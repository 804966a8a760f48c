import { defineConfig } from "rolldown";

export default defineConfig({
  input: { cli: "src/cli/main.ts", action: "src/action/main.ts" },
  platform: "node",
  // Probot's logger starts worker threads from its own files, so `serve` loads it from node_modules.
  external: ["probot"],
  output: { dir: "dist", cleanDir: true, chunkFileNames: "chunks/[name]-[hash].js" },
});
