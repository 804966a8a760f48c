import wrapAnsi from "wrap-ansi";
import { bold, cyan, dim, green, red, yellow } from "yoctocolors";
import type { Finding } from "../core/finding.ts";
import type { ReviewRecord } from "../core/record.ts";
import type { Tree } from "../repo/tree.ts";
import { codeFrames, flushLeft } from "./code-frames.ts";
import { indent, printable } from "./printable.ts";
import { proofText, reviewEnding, SIGNS } from "./terminal.ts";
import { place, rank, verdictOf } from "./words.ts";

/** Findings come worst first, and a whole tree can have thousands. */
const MAX_FRAMES = 50;
const PROSE_WIDTH = 100;
const COLOURS = { critical: red, warning: yellow, note: cyan };

/** A review for a person at a terminal. Every text is made printable before it is coloured. */
export async function reviewScreen(review: ReviewRecord, files: Tree, columns: number): Promise<string> {
  const width = Math.max(columns, 40) - 2;
  const frames = await codeFrames(review.findings.slice(0, MAX_FRAMES), files, width);
  const wrap = (text: string) =>
    // Lines that are indented are code, which wrapping would spoil.
    printable(text).replace(/^\S.*/gm, (line) => wrapAnsi(line, Math.min(width, PROSE_WIDTH)));
  const [verdict = "", ...details] = reviewEnding(review);
  const colour = { passed: green, blocked: red, incomplete: yellow }[verdictOf(review)];
  return [
    ...review.findings.map((finding) => findingScreen(finding, frames.get(finding), wrap)),
    bold(colour(wrap(verdict))),
    indent(byLine(dim, details.map(wrap).join("\n"))),
  ].join("\n");
}

function findingScreen(finding: Finding, frame: string | undefined, wrap: (text: string) => string): string {
  const { title, body, severity, category, suggestion, blocking } = finding;
  const colour = COLOURS[severity];
  const parts = [
    `${cyan(printable(place(finding)))}  ${colour(rank(finding))}  ${dim(printable(category))}`,
    frame && byLine((line) => (line.startsWith(">") ? colour(">") + line.slice(1) : dim(line)), frame),
    wrap(body),
    suggestion !== null &&
      `${dim("Suggested:")}\n${indent(byLine(green, flushLeft(printable(suggestion || "(remove it)").split("\n")).join("\n")))}`,
    printable(proofText(finding).trim()),
  ];
  const heading = `${colour(blocking ? SIGNS.fail : "●")} ${indent(byLine(bold, wrap(title))).trimStart()}`;
  return `${heading}\n${indent(parts.filter(Boolean).join("\n\n"))}\n`;
}

export function withColouredSigns(text: string): string {
  const colours = { [SIGNS.pass]: green, [SIGNS.wait]: yellow, [SIGNS.fail]: red };
  return text.replace(/^( *)(\S)(?= )/gm, (_, margin, sign) => margin + (colours[sign]?.(sign) ?? sign));
}

function byLine(style: (line: string) => string, text: string): string {
  return text.replace(/.+/g, style);
}
