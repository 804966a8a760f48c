import type { CommandRun } from "./record.ts";
import { failedName, isTotals, passedName } from "./test-output.ts";
import { clipCode, clipMiddle, count, digest, oneLine } from "./text.ts";

const MAX_LINE = 400;
const [LINES_BEFORE, LINES_AFTER, LAST_LINES] = [3, 25, 8];

/** What compilers, linters and assertion libraries print when something is wrong. */
const COMPLAINT =
  /\b(\w*Error|\w*Exception|error(\[\w+\])?|FAIL(ED|URE)?|panic(ked)?|fatal)\b|^E {2,}|^\s*\S+\.\w+:\d+(:\d+)?: |^\s*(expected|actual|received|got|want|left|right)\b/i;
const FOREIGN_FRAME =
  /^\s*(at |❯ |from |File "|# |(async )?[\w.<> ]+ \()?\S*.*(node:(internal|async_hooks)|node_modules\/|site-packages\/|\/gems\/|\/rustc\/|java\.base\/|org\.(junit|apache\.maven|gradle)\.)\S*:\d+/;
const CHATTER =
  /^\s*(✓|√|PASS\b|--- PASS|=== (RUN|PAUSE|CONT)|ok\s+\S+\s+(\(cached\)|[\d.]+s)|\?\s+\S+\s+\[no test files\]|# Subtest: |duration_ms: |(Compiling|Downloading|Downloaded|Checking) |\[INFO\] (?!Tests run)|(---|\.\.\.)$)|\sPASSED\b/;

function linesThatMatter(output: string): string[] {
  return output
    .split(/\r?\n/)
    .map((line) => clipCode(line.slice(line.lastIndexOf("\r") + 1), MAX_LINE))
    .filter((line) => !passedName(line) && !CHATTER.test(line) && !FOREIGN_FRAME.test(line));
}

/** Drops passing tests and other people's stack frames. If that is not enough, it keeps the first failures whole. */
export function trimFailure(output: string, limit = 6000): string {
  const lines = linesThatMatter(output);
  if (lines.join("\n").length <= limit) return lines.join("\n").trim();

  const where = (holds: (line: string) => unknown) => lines.flatMap((line, index) => (holds(line) ? index : []));
  const range = (from: number, length: number) => Array.from({ length }, (_, step) => from + step);
  const around = (index: number) => [...range(index, LINES_AFTER), ...range(index - LINES_BEFORE, LINES_BEFORE)];
  const [names, complaints] = [where(failedName), where((line) => COMPLAINT.test(line))];
  if (names.length + complaints.length === 0) return clipMiddle(lines.join("\n"), limit - 40);

  const byWorth = [
    ...where(isTotals).slice(-3),
    ...[names, complaints].flatMap((found) => found.slice(0, 1)),
    ...names.slice(0, 10),
    ...range(lines.length - LAST_LINES, LAST_LINES).reverse(),
    ...[...names.slice(0, 3), ...complaints.slice(0, 200), ...names.slice(3, 200)].flatMap(around),
  ];
  const kept = new Set<number>();
  const gap = (length: number) => `[… ${count(length, "line")} cut …]`;
  let room = limit - gap(lines.length).length;
  for (const index of byWorth) {
    const line = lines[index];
    if (line === undefined || kept.has(index)) continue;
    const size = line.length + 1 + (kept.has(index - 1) || kept.has(index + 1) ? 0 : gap(lines.length).length + 1);
    if (size > room) continue;
    room -= size;
    kept.add(index);
  }
  const shown = [...kept, lines.length].sort((a, b) => a - b);
  return shown
    .flatMap((index, place) => {
      const cut = index - (shown[place - 1] ?? -1) - 1;
      return [...(cut > 0 ? [gap(cut)] : []), ...lines.slice(index, index + 1)];
    })
    .join("\n");
}

/** What differs between two runs of one failure. Other numbers stay: 4 in place of 5 is progress. */
const INCIDENTAL = [
  /\d{4}-\d\d-\d\d[T ][\d:.,]+(Z|[+-]\d\d:?\d\d)?|\b\d\d?:\d\d:\d\d([.,]\d+)?/g,
  /\b\d+(\.\d+)? ?([nµum]?s|secs?|seconds?|m|min)\b|\bduration_ms:? [\d.]+/g,
  /\b0x[\da-f]+|@[\da-f]{6,8}\b|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{12,}\b(?<=[a-f]\d*)/gi,
  /(?<=localhost|127\.0\.0\.1|::1\]?):\d+|(?<=\b(pid|port|goroutine|seed|line|node)[ :=]+)\d+|(?<=' )\(\d+\)/gi,
  /(?<![^\s'"`(=[])(file:\/\/|[A-Z]:)?[^\s'"`()=[]*[/\\]/g,
  /(?<=\.[a-z]\w*)((:\d+)+|\(\d+,\d+\)|:\[\d+,\d+\])/gi,
  /^\s*(not ok \d+|\d+\)|\d+:\d+(?=\s)|>?\s*\d+\s*[|│])/g,
];

/** The rows of a comparison, which hold the values that differ. */
const DIFFERENCE = /^\s*[-+] /;

/** Equal for two runs that fail in the same way, whenever and wherever they ran and however the lines have moved. */
export function fingerprint(failures: CommandRun[]): string {
  const marks = failures.map(({ command, dir, exitCode, output, unmet }) => {
    const lines = linesThatMatter(unmet ?? output).filter((line) => !isTotals(line));
    const telling = lines.filter((line) => failedName(line) || COMPLAINT.test(line) || DIFFERENCE.test(line));
    const steady = (telling.length > 0 ? telling : lines).map((line) =>
      oneLine(INCIDENTAL.reduce((text, pattern) => text.replace(pattern, ""), line)),
    );
    // Tests that run side by side end in any order, and a stopped command at any point.
    return digest([command, dir, exitCode === null ? null : [...new Set(steady)].sort()]);
  });
  return digest(marks.sort());
}
