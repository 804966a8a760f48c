import { type Finding, findingId } from "../core/finding.ts";
import type { Outcome } from "../core/record.ts";
import { oneLine } from "../core/text.ts";
import type { Repo } from "../repo/git.ts";
import { commitFiles } from "../repo/tree.ts";

const MAX_MARKS = 20;

/** Gives each finding its `marks`, whether a model or a rule raised it. */
export async function withMarks(review: Outcome<"review">, repo: Repo): Promise<Outcome<"review">> {
  const texts = await commitFiles(repo, review.head).readMany([...new Set(review.findings.map(({ path }) => path))]);
  const files = new Map([...texts].map(([path, text]) => [path, text.split("\n").map(oneLine)]));
  const findings = review.findings.map((finding) => ({
    ...finding,
    marks: marksOf(finding, files.get(finding.path) ?? []),
  }));
  return { ...review, findings };
}

/** A line that stands twice in its file, or holds only brackets, does not tell one place from another. */
function marksOf({ path, category, line, endLine }: Finding, lines: string[]): string[] {
  return lines
    .slice(line - 1, Math.min(endLine, line - 1 + MAX_MARKS))
    .filter((text) => /[\p{L}\p{N}]/u.test(text) && lines.indexOf(text) === lines.lastIndexOf(text))
    .map((text) => findingId(path, category, text));
}
