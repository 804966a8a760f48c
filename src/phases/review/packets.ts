import { posix } from "node:path";
import { addTo } from "../../core/collections.ts";
import type { DiffLine } from "../../core/diff.ts";
import { isProse, isTest } from "../../core/paths.ts";
import type { Piece } from "./pieces.ts";

const MAX_PACKET_CHARACTERS = 64_000;
const CONTEXT_CHARACTERS = 7000;

/** As much of the change as one conversation with a reviewer carries. */
export type Packet = Piece[];

/** The diff takes about a third of the model's window, which leaves room for what the tools return and the reply. */
export function packetSize(contextTokens: number): number {
  return Math.min(MAX_PACKET_CHARACTERS, contextTokens);
}

/** Keeps a file whole where it fits, and beside its tests and its folder. Prose comes last, in case the budget ends. */
export function toPackets(pieces: Piece[], size: number): Packet[] {
  const stem = (path: string) => posix.basename(path).replace(/^test_|([._-]?(test|spec|Test))?\..*$/g, "");
  const files = [...groupByFile(pieces)];
  const sources = new Map(
    files.filter(([path]) => !isTest(path) && !isProse(path)).map(([path]) => [stem(path), path]),
  );
  const order = (path: string) => {
    if (isProse(path)) return `2 ${path}`;
    const source = isTest(path) ? sources.get(stem(path)) : path;
    return source ? `0 ${source}${source === path ? "" : ` ${path}`}` : `1 ${path}`;
  };
  const sorted = files.map(([path, own]) => ({ key: order(path), own })).sort((a, b) => (a.key < b.key ? -1 : 1));

  const packets: Packet[] = [];
  let room = 0;
  for (const { own } of sorted) {
    const whole = own.reduce((sum, piece) => sum + piece.size, 0);
    if (whole > room && whole <= size) room = 0;
    for (const piece of own) {
      const needed = piece.size + (piece === own[0] ? piece.file.path.length + 20 : 0);
      if (needed > room) {
        packets.push([]);
        room = size;
      }
      packets.at(-1)?.push(piece);
      room -= needed;
    }
  }
  return packets;
}

function groupByFile(pieces: Piece[]): Map<string, Piece[]> {
  const files = new Map<string, Piece[]>();
  for (const piece of pieces) addTo(files, piece.file.path, piece);
  return files;
}

/** The pieces as a diff. A small one also shows the whole of each changed definition, which saves a turn. */
export function renderDiff(pieces: Piece[], size: number): { text: string; shown: Set<string> } {
  const used = pieces.reduce((sum, piece) => sum + piece.size, 0);
  let room = Math.min(CONTEXT_CHARACTERS - used / 4, size - used);
  const shown = new Set<string>();
  let text = "";
  for (const [path, own] of groupByFile(pieces)) {
    const rows: (DiffLine & { within?: string })[] = own.flatMap(({ lines, within }) =>
      lines.map((line) => ({ ...line, within })),
    );
    for (const { sign, line } of rows) if (sign !== "-") shown.add(`${path}:${line}`);
    for (const { around, within } of own) {
      const extra = around.filter(({ line }) => !shown.has(`${path}:${line}`));
      const cost = extra.reduce((sum, line) => sum + line.text.length + 2, 0);
      if (cost > room) continue;
      room -= cost;
      for (const line of extra) {
        rows.push({ ...line, within });
        shown.add(`${path}:${line.line}`);
      }
    }

    text += heading(own[0]?.file);
    let expected = 0;
    for (const { sign, text: content, line, within } of rows.sort((a, b) => a.line - b.line)) {
      text += `${line === expected ? "" : `@@ ${line}${within ? ` ${within}` : ""}\n`}${sign}${content}\n`;
      expected = sign === "-" ? line : line + 1;
    }
  }
  return { text, shown };
}

function heading(file: Piece["file"] | undefined): string {
  if (!file) return "";
  const notes = [
    file.status === "renamed" ? `renamed from ${file.oldPath}` : file.status,
    file.modeChange && `mode ${file.modeChange}`,
  ];
  const said = notes.filter((note) => note && note !== "modified").join(", ");
  return `=== ${file.path}${said && ` (${said})`}\n`;
}
