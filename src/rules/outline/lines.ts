import type { Language } from "../code/code.ts";

/** A line of code. A string that goes on over several lines does not end it. */
export interface Line {
  start: number;
  indent: number;
  /** Trimmed, with no comment at its end. */
  code: string;
  /** That comment. It is kept, since text that only looks like one must not be lost. */
  remark: string;
}

// A closing mark is optional, so that one that is missing costs no second scan.
const quoted = (mark: string, stop = "") =>
  String.raw`${mark}[^\\${mark}${stop}]*(?:\\[^][^\\${mark}${stop}]*)*${mark}?`;
const block = (mark: string) =>
  String.raw`${mark}{3}[^\\${mark}]*(?:(?:\\[^]|${mark}(?!${mark}{2}))[^\\${mark}]*)*${mark}{0,3}`;
const SHORT_STRING = `${quoted('"', "\\n")}|${quoted("'", "\\n")}`;
const PATTERN = String.raw`/(?![/*])(?<=(?:[=(,:!&|?~[]|=>|\b(?:return|when|if|unless)) ?/)(?:\\.|\[(?:\\.|[^\]\\\n])*\]?|[^\\/\n[])+/?`;
const BLOCK_COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;
const HEREDOC = String.raw`<<[~-]?["']?(?<tag>[A-Z_a-z]\w*)[^]*?(?:\n[ \t]*\k<tag>\b|$)`;

/** Captures a line's indentation, its code, and the comment at its end. `prose` is passed over where it starts a line. */
function line(remark: string, prose: string, ...texts: string[]): RegExp {
  const code = String.raw`(?:[^\n"'\x60/#<]+|${texts.join("|")}|(?!${remark})[^\n])*`;
  return new RegExp(String.raw`([ \t]*)(?:${prose})?(${code})([^\n]*)\n?`, "y");
}

const LINE: Record<Language, RegExp> = {
  javascript: line("//", BLOCK_COMMENT, BLOCK_COMMENT, SHORT_STRING, quoted("`"), PATTERN),
  python: line("#", "(?!)", block('"'), block("'"), SHORT_STRING),
  go: line("//", BLOCK_COMMENT, BLOCK_COMMENT, SHORT_STRING, "`[^`]*`?"),
  java: line("//", BLOCK_COMMENT, BLOCK_COMMENT, block('"'), SHORT_STRING),
  ruby: line("#(?!\\{)", String.raw`=begin\b[^]*?(?:\n=end|$)`, SHORT_STRING, PATTERN, HEREDOC),
};

/** Whether the next line is part of the same statement. */
export const isUnfinished = ({ code }: Line) => /[-+*/%&|^=,.?\\([{]$|=>$/.test(code.slice(-2).replace("..", ""));

/** A far cheaper reading than the parser's. Comments and docstrings, which are half of many files, are left out. */
export function linesIn(text: string, language: Language): Line[] {
  const pattern = LINE[language];
  const lines: Line[] = [];
  pattern.lastIndex = 0;
  while (pattern.lastIndex < text.length) {
    const match = pattern.exec(text) as RegExpExecArray;
    const code = match[2]?.trim();
    if (!code) continue;
    const above = lines.at(-1);
    const isDocstring = language === "python" && /^r?("""|''')/.test(code) && !(above && isUnfinished(above));
    const indent = match[1]?.length ?? 0;
    lines.push({ start: match.index, indent, code: isDocstring ? '""' : code, remark: match.at(-1) ?? "" });
  }
  return lines;
}
