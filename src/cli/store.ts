import { readdir, readFile, rm, stat } from "node:fs/promises";
import path from "node:path";
import type { z } from "zod";
import { parseStored } from "../core/json.ts";
import { type Phase, type PhaseRecord, type RecordOf, recordSchema } from "../core/record.ts";
import { digest } from "../core/text.ts";
import { commonGitDir } from "../repo/commits.ts";
import type { Repo } from "../repo/git.ts";
import { writeWhole } from "../repo/write-whole.ts";
import type { Local } from "./local.ts";

type Address = Pick<PhaseRecord, "phase" | "base" | "head">;

const KEPT_DAYS = 30;

export function isExpired(time: number): boolean {
  return Date.now() - time > KEPT_DAYS * 86_400_000;
}

export async function storePath(repo: Repo, ...names: string[]): Promise<string> {
  return path.join(await commonGitDir(repo), "pullproof", ...names);
}

/** Undefined if there is no such file. */
export async function readStored<Value>(file: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
  const text = await readFile(file, "utf8").catch(() => undefined);
  return text === undefined ? undefined : parseStored(schema, text, file, "Delete it.");
}

export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

/** A record made under one config is no evidence under another, which may ask for more. */
function fileFor({ repo, config }: Local, { phase, base, head }: Address): Promise<string> {
  return storePath(repo, "records", `${phase}-${base}-${head}-${digest(config)}.json`);
}

/** Keeps the newest record of each phase for each pair of commits, in the git directory, and drops expired ones. */
export async function saveRecord(local: Local, record: PhaseRecord): Promise<void> {
  const file = await fileFor(local, record);
  writeWhole(file, JSON.stringify(record));
  const folder = path.dirname(file);
  for (const other of (await namesIn(folder)).map((name) => path.join(folder, name))) {
    const stats = await stat(other).catch(() => undefined);
    if (stats && isExpired(stats.mtimeMs)) await rm(other, { force: true });
  }
}

export async function loadRecord<P extends Phase>(
  local: Local,
  address: Address & { phase: P },
): Promise<RecordOf<P> | undefined> {
  return (await readStored(await fileFor(local, address), recordSchema)) as RecordOf<P> | undefined;
}

/** The builds that made any of `commits`, under any config. */
export async function loadBuildsOf({ repo }: Local, commits: string[]): Promise<RecordOf<"build">[]> {
  const folder = await storePath(repo, "records");
  const names = (await namesIn(folder)).filter((name) => {
    const [phase, base, head = ""] = name.split("-");
    return phase === "build" && base !== head && commits.includes(head) && name.endsWith(".json");
  });
  const records = await Promise.all(names.map((name) => readStored(path.join(folder, name), recordSchema)));
  return records.filter((record) => record?.phase === "build");
}
