import { gunzipSync, gzipSync } from "node:zlib";
import { type Note, noteSchema } from "../core/note.ts";
import { marker } from "../report/markdown.ts";

/** GitHub's limit of 65,536, less room for the comment's own marker. */
const MAX_COMMENT_BYTES = 65_000;
const MAX_NOTES_BYTES = 10_000_000;

/** The one-step review has no artifact to read, so its summary carries as many notes as fit. */
export function withNotes(summary: string, notes: Note[]): string {
  for (let kept = notes.length; kept > 0; kept = Math.floor(kept * 0.8)) {
    const json = JSON.stringify(notes.slice(0, kept));
    const packed = gzipSync(json).toString("base64");
    const comment = `${summary}\n\n${marker(`notes:${packed}`)}`;
    if (Buffer.byteLength(comment) <= MAX_COMMENT_BYTES) return comment;
  }
  return summary;
}

/** Notes only save work, so damaged ones are as good as none. */
export function notesIn(comment = ""): Note[] {
  const [, packed = ""] = /\n<!-- pullproof:notes:([A-Za-z0-9+/=]+) -->\s*$/.exec(comment) ?? [];
  try {
    const json = gunzipSync(Buffer.from(packed, "base64"), { maxOutputLength: MAX_NOTES_BYTES });
    return noteSchema.array().parse(JSON.parse(json.toString()));
  } catch {
    return [];
  }
}
