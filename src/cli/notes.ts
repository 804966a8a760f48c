import { appendFile, mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import { messageOf, UserError } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import { type Note, noteSchema } from "../core/note.ts";
import type { Repo } from "../repo/git.ts";
import { writeWhole } from "../repo/write-whole.ts";
import { storePath } from "./store.ts";

const MAX_CHARACTERS = 4_000_000;

/** The notes of this repository's reviews, a line each. They only save work, so a damaged line is passed over. */
export async function openNotes(repo: Repo): Promise<{ notes: Note[]; keep(note: Note): Promise<void> }> {
  const file = await storePath(repo, "notes.jsonl");
  // Tried first, so that nothing is spent on work that cannot be kept.
  await mkdir(path.dirname(file), { recursive: true })
    .then(() => appendFile(file, ""))
    .catch((error) => {
      throw new UserError(
        `A review keeps its notes and spend in the git directory, which cannot be written: ${messageOf(error)}. Make it writable, or review a clone.`,
      );
    });
  let text = await readFile(file, "utf8");
  if (text.length > MAX_CHARACTERS) {
    text = text.slice(-MAX_CHARACTERS / 2);
    writeWhole(file, text);
  }
  // The line break comes first, so that a line cut short by a kill spoils no other.
  return {
    notes: text.split("\n").flatMap((line) => parseJson(noteSchema, line) ?? []),
    keep: (note) => appendFile(file, `\n${JSON.stringify(note)}`),
  };
}
