import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";

/** A kill leaves the old text or the new. It blocks, so that two writes cannot pass each other. */
export function writeWhole(file: string, text: string): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, text);
  renameSync(`${file}.${process.pid}`, file);
}
