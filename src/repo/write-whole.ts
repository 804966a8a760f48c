import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { threadId } from "node:worker_threads";

/** A kill leaves the old content or the new. It blocks, so that two writes cannot pass each other. */
export function writeWhole(file: string, content: string | Buffer): void {
  const draft = `${file}.${process.pid}-${threadId}`;
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(draft, content);
  renameSync(draft, file);
}
