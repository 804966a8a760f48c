import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { UserError } from "../core/errors.ts";
import { type Phase, type PhaseRecord, type RecordOf, recordSchema } from "../core/record.ts";
import { commonGitDir } from "../repo/commits.ts";
import type { Repo } from "../repo/git.ts";

type Address = Pick<PhaseRecord, "phase" | "base" | "head">;

async function fileFor(repo: Repo, { phase, base, head }: Address): Promise<string> {
  return path.join(await commonGitDir(repo), "pullproof", "records", `${phase}-${base}-${head}.json`);
}

/** Keeps the newest record of each phase for each pair of commits, in the git directory. */
export async function saveRecord(repo: Repo, record: PhaseRecord): Promise<void> {
  const file = await fileFor(repo, record);
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(`${file}.${process.pid}`, JSON.stringify(record));
  await rename(`${file}.${process.pid}`, file);
}

export async function loadRecord<P extends Phase>(
  repo: Repo,
  address: Address & { phase: P },
): Promise<RecordOf<P> | undefined> {
  const file = await fileFor(repo, address);
  const text = await readFile(file, "utf8").catch(() => undefined);
  try {
    return text === undefined ? undefined : (recordSchema.parse(JSON.parse(text)) as RecordOf<P>);
  } catch (cause) {
    throw new UserError(`${file} is damaged, or a newer Pullproof wrote it. Upgrade, or delete the file.`, { cause });
  }
}
