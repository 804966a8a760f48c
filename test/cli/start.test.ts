// How the built program starts and ends.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { CLEAN_ENV, createRepo, scriptedModel, tempDir } from "../support/repo.ts";
import { ROOT } from "../support/till.ts";

const LEAKY = { "route.js": 'app.get("/", (req) => db.query("SELECT * FROM a WHERE id = " + req.query.id));\n' };

test("compiled code is kept for the next start, and a damaged or unwritable cache changes nothing", async () => {
  const dist = path.join(tempDir(), "dist");
  cpSync(path.join(ROOT, "dist"), dist, { recursive: true, filter: (file) => !file.includes(".v8") });
  const repo = createRepo();
  repo.write(LEAKY);
  const options = { cwd: repo.dir, env: CLEAN_ENV, extendEnv: false, reject: false };
  const review = () => execa(process.execPath, [path.join(dist, "cli.js"), "review", "--no-models"], options);
  const found = { exitCode: 1, stdout: expect.stringContaining("route.js:1") };

  expect(await review()).toMatchObject(found);
  const caches = readdirSync(dist, { recursive: true }).filter((name) => name.endsWith(".v8"));
  const [damaged, unwritable, sound] = caches.map((name) => path.join(dist, name));
  const kept = readFileSync(sound);
  writeFileSync(damaged, readFileSync(damaged).subarray(0, 100));
  expect(await review()).toMatchObject(found);
  expect(readFileSync(damaged).length).toBeGreaterThan(100);
  expect(readFileSync(sound).equals(kept)).toBe(true);

  rmSync(unwritable);
  mkdirSync(unwritable);
  expect(await review()).toMatchObject(found);
});

test("work that never ends is no pass", async () => {
  const hang = path.join(tempDir(), "hang.cjs");
  writeFileSync(hang, "globalThis.fetch = () => new Promise(() => {});");
  const repo = createRepo();
  repo.write({ "a.js": "export const a = 1;\n" });
  const { env } = await scriptedModel({});
  const { exitCode, stderr } = await repo.pullproof(["review"], { ...env, NODE_OPTIONS: `--require ${hang}` });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("stopped before its work was done")]);
});
