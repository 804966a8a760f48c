import type { ChangedFile, Hunk } from "../../core/diff.ts";

const PACKET_CHARACTERS = 60_000;

/** As much of the diff as one request to a reviewer carries. */
export interface Packet {
  paths: string[];
  text: string;
}

export function toPackets(files: ChangedFile[]): Packet[] {
  const packets: Packet[] = [];
  for (const file of files) {
    for (const text of renderInParts(file)) {
      const last = packets.at(-1);
      if (last && last.text.length + text.length <= PACKET_CHARACTERS) {
        last.text += text;
        last.paths.push(file.path);
      } else {
        packets.push({ paths: [file.path], text });
      }
    }
  }
  return packets;
}

export function isTooWide(file: ChangedFile): boolean {
  return file.hunks.some(({ lines }) => lines.some(({ text }) => text.length > PACKET_CHARACTERS));
}

/** A file's diff, cut between lines where it outgrows a packet. */
export function renderInParts(file: ChangedFile): string[] {
  const notes = [
    file.status === "renamed" ? `renamed from ${file.oldPath}` : file.status,
    file.modeChange && `mode ${file.modeChange}`,
  ];
  const title = `=== ${file.path} (${notes.filter(Boolean).join(", ")})\n`;
  const position = (hunk: Hunk, line: number) => `@@ line ${line} ${hunk.heading}\n`;
  const parts: string[] = [];
  let part = title;
  for (const hunk of file.hunks) {
    for (const [index, { sign, text, line }] of hunk.lines.entries()) {
      const isFull = part !== title && part.length + text.length > PACKET_CHARACTERS;
      if (isFull) {
        parts.push(part);
        part = title;
      }
      part += `${index === 0 || isFull ? position(hunk, line) : ""}${sign}${text}\n`;
    }
  }
  return [...parts, part];
}
