import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../core/errors.ts";
import { type Phase, type PhaseRecord, type RecordOf, recordSchema } from "../core/record.ts";
import { digest } from "../core/text.ts";
import { commonGitDir } from "../repo/commits.ts";
import type { Local } from "./local.ts";

type Address = Pick<PhaseRecord, "phase" | "base" | "head">;

/** A record made under one config is no evidence under another, which may ask for more. */
async function fileFor({ repo, config }: Local, { phase, base, head }: Address): Promise<string> {
  return path.join(await commonGitDir(repo), "pullproof", "records", `${phase}-${base}-${head}-${digest(config)}.json`);
}

/** Keeps the newest record of each phase for each pair of commits, in the git directory. */
export async function saveRecord(local: Local, record: PhaseRecord): Promise<void> {
  const file = await fileFor(local, record);
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(`${file}.${process.pid}`, JSON.stringify(record));
  await rename(`${file}.${process.pid}`, file);
}

export async function loadRecord<P extends Phase>(
  local: Local,
  address: Address & { phase: P },
): Promise<RecordOf<P> | undefined> {
  const file = await fileFor(local, address);
  const text = await readFile(file, "utf8").catch(() => undefined);
  try {
    return text === undefined ? undefined : (recordSchema.parse(JSON.parse(text)) as RecordOf<P>);
  } catch (cause) {
    throw new UserError(`${file} is damaged, or a newer Pullproof wrote it. Upgrade, or delete the file.`, { cause });
  }
}
