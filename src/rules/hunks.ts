import type { ChangedFile } from "../core/diff.ts";

/** A file's text with its hunks taken back, which spares reading the base. */
export function undone({ hunks }: ChangedFile, text: string): string {
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  let [old, offset, reached] = ["", 0, 1];
  const takeUpTo = (line: number) => {
    const start = offset;
    for (; reached < line; reached++) offset = text.indexOf("\n", offset) + 1 || text.length;
    return text.slice(start, offset);
  };
  for (const { sign, text: removed, line } of hunks.flatMap(({ lines }) => lines)) {
    old += takeUpTo(line);
    if (sign === "-") old += removed + ending;
    if (sign === "+") takeUpTo(line + 1);
  }
  return old + text.slice(offset);
}

/** The numbers on one side of the lines that these hunks edit, with the next, or the two around a gap. */
export function editedLines(file: ChangedFile, side: "base" | "head", hunks = file.hunks): number[] {
  const chosen = new Set(hunks);
  const numbers: number[] = [];
  let shift = 0;
  for (const hunk of file.hunks) {
    for (const { sign, line } of hunk.lines) {
      if (sign === " ") continue;
      const number = side === "head" ? line : line + shift;
      const isOwn = (sign === "+") === (side === "head");
      if (chosen.has(hunk)) numbers.push(number, isOwn ? number + 1 : number - 1);
      shift += sign === "-" ? 1 : -1;
    }
  }
  return numbers;
}
