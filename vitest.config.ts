import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Stories start a process for each Actions job.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
