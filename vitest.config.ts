import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Vitest would use one core fewer than there are, and the stories mostly wait for their children.
    maxWorkers: "100%",
    // Stories start a process for each Actions job.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
