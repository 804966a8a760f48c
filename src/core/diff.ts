export interface DiffLine {
  sign: "+" | "-" | " ";
  text: string;
  /** The line's number in the head. A removed line has the number of the line that now stands in its place. */
  line: number;
}

export interface Hunk {
  lines: DiffLine[];
}

export interface ChangedFile {
  path: string;
  oldPath: string;
  status: "added" | "deleted" | "modified" | "renamed";
  /** Set when the file's mode changed, as "100644 to 100755". */
  modeChange?: string;
  /** Why the content cannot be shown as lines. */
  opaque?: "binary" | "submodule";
  hunks: Hunk[];
}

export function linesOf(file: ChangedFile, sign: "+" | "-"): DiffLine[] {
  return file.hunks.flatMap((hunk) => hunk.lines.filter((line) => line.sign === sign));
}

export function withinOneHunk(file: ChangedFile, line: number, endLine: number): boolean {
  return file.hunks.some((hunk) =>
    [line, endLine].every((wanted) => hunk.lines.some((shown) => shown.sign !== "-" && shown.line === wanted)),
  );
}
