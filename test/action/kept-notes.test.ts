import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { notesIn, withNotes } from "../../src/action/kept-notes.ts";

const note = () => ({
  kind: "ruling",
  key: randomBytes(100).toString("hex"),
  looks: [],
  verdict: "confirmed",
  severity: "note",
});
const holding = (text) => `Summary\n<!-- pullproof:notes:${gzipSync(text).toString("base64")} -->`;

test("a summary carries as many notes as fit", () => {
  const notes = Array.from({ length: 1000 }, note);
  const comment = withNotes("é".repeat(15_000), notes);
  const kept = notesIn(comment);
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(65_000);
  expect(kept.length).toBeGreaterThan(100);
  expect(kept).toEqual(notes.slice(0, kept.length));
});

test.each([
  ["none", "Summary"],
  ["cut short", withNotes("Summary", [note()]).replace(/.{12} -->$/, " -->")],
  ["not JSON", holding("{")],
  ["of another shape", holding('[{"kind":"ruling"}]')],
  ["enormous", holding(`[${JSON.stringify(note())}${" ".repeat(11_000_000)}]`)],
])("notes that are %s are ignored", (_name, comment) => {
  expect(notesIn(comment)).toEqual([]);
});
