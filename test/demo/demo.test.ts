import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa, execaSync } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../support/till.ts";

function runDemoWithoutBubblewrap(env = {}) {
  const bin = mkdtempSync(path.join(tmpdir(), "pullproof-bin-"));
  onTestFinished(() => rmSync(bin, { recursive: true }));
  for (const name of ["node", "npm", "git", "sh", "bash", "cat", "grep"])
    symlinkSync(execaSync("sh", ["-c", `command -v ${name}`]).stdout, path.join(bin, name));
  return execa(process.execPath, ["--import", "tsx", "test/demo/main.ts"], {
    cwd: ROOT,
    env: { PATH: bin, ...env },
    extendEnv: false,
    reject: false,
  });
}

test("with only Node and git, the demo says what it lacks, and merges", async () => {
  const { stdout, exitCode } = await runDemoWithoutBubblewrap();
  expect(stdout).toMatch(/Model: +scripted.*Sandbox: none.*npm test exited 1.*commented inline.*with no sandbox/s);
  expect(stdout).toMatch(/\nmerged [0-9a-f]{40}$/);
  expect(exitCode).toBe(0);
});

test("with a real model, the demo refuses to run outside the sandbox", async () => {
  const { stderr, exitCode } = await runDemoWithoutBubblewrap({
    PULLPROOF_MODELS: "compatible/any",
    PULLPROOF_BASE_URL: "http://127.0.0.1:1/v1",
  });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("bubblewrap is not installed")]);
});
