import { linesOf } from "../core/diff.ts";
import type { Finding } from "../core/finding.ts";
import { isProse } from "../core/paths.ts";
import type { ReviewRecord } from "../core/record.ts";
import { clip } from "../core/text.ts";
import type { Change } from "./change.ts";

const COMMENT = /(?:\/\/|#|--|\/\*)\s*pullproof-ignore\s+([\w@/.-]+)(?::|\s+--?)?(.*)/;

function read(text = ""): { rule: string; reason: string; standsAlone: boolean } | undefined {
  const match = text.includes("pullproof-ignore") ? COMMENT.exec(text) : null;
  if (!match) return undefined;
  const reason = clip((match[2] ?? "").replace(/\*\/.*|-->.*/, "").trim(), 200);
  return {
    rule: match[1] ?? "",
    reason: /\p{L}/u.test(reason) ? reason : "",
    standsAlone: !/\w/.test(text.slice(0, match.index)),
  };
}

/** Leaves out each finding that a comment with a reason excuses, on its line or alone on the line above. */
export async function unsuppressed(findings: Finding[], change: Change): Promise<Finding[]> {
  const paths = [...new Set(findings.map(({ path }) => path))];
  const texts = new Map(
    await Promise.all(paths.map(async (path) => [path, (await change.head.text(path))?.split("\n")] as const)),
  );
  return findings.flatMap((finding) => {
    const lines = texts.get(finding.path);
    const above = read(lines?.[finding.line - 2]);
    const comments = [read(lines?.[finding.line - 1]), above?.standsAlone ? above : undefined].filter(
      (comment) => comment?.rule === finding.category,
    );
    if (comments.some((comment) => comment?.reason)) return [];
    return comments.length > 0
      ? { ...finding, body: `${finding.body} The \`pullproof-ignore\` comment gives no reason, so it does not count.` }
      : finding;
  });
}

export function addedSuppressions({ files }: Change): ReviewRecord["suppressions"] {
  return files.flatMap((file) =>
    linesOf(file, "+").flatMap(({ text, line }) => {
      const comment = read(text);
      return comment?.reason && !isProse(file.path)
        ? [{ path: file.path, line, rule: comment.rule, reason: comment.reason }]
        : [];
    }),
  );
}
