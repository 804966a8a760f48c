import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { explainAs } from "../core/errors.ts";
import { parsePlanFile } from "../core/plan-file.ts";
import type { Repo } from "../repo/git.ts";
import { storePath } from "./store.ts";

export async function readPlanFile(file: string): Promise<ReturnType<typeof parsePlanFile>> {
  const text = await readFile(file, "utf8").catch(explainAs("The file given to --plan cannot be read"));
  return parsePlanFile(text, file);
}

/** Never over another file, since someone may have edited that. Returns the path. */
export async function writePlanFile(repo: Repo, text: string, name: string, output?: string): Promise<string> {
  const folder = await storePath(repo, "plans");
  await mkdir(folder, { recursive: true });
  let file = output ?? path.join(folder, `${name}.yml`);
  for (let number = 2; existsSync(file); number++) file = path.join(folder, `${name}-${number}.yml`);
  await writeFile(file, text, { flag: "wx" });
  return path.relative("", file);
}
