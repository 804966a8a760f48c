import { countBefore } from "../core/collections.ts";
import { type ChangedFile, linesOf, withinOneHunk } from "../core/diff.ts";
import { type Finding, findingId } from "../core/finding.ts";
import { isLockfile, isManifest } from "../core/paths.ts";
import { clip } from "../core/text.ts";
import type { ToolResult } from "../core/tool-result.ts";
import { findRule } from "./catalog.ts";
import { memoized } from "./code/code.ts";

const addedLines = memoized((file: ChangedFile) => linesOf(file, "+"));

/** The first added line that the result covers. An audit points at line 1 of a lockfile, and means all of it. */
function anchorOf({ path, line, endLine }: ToolResult, file: ChangedFile) {
  const added = addedLines(file);
  if (line === null || (line === 1 && (isLockfile(path) || isManifest(path)))) return added[0];
  const first = added[countBefore(added, (each) => each.line < line)];
  return first && first.line <= (endLine ?? line) ? first : undefined;
}

/** The results that are about what the change adds. */
export function withinChange(results: ToolResult[], files: ChangedFile[]): ToolResult[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  return results.filter((result) => {
    const file = byPath.get(result.path);
    return file && anchorOf(result, file);
  });
}

/** Adds other tools' results to ours. One that names the same rule or weakness on the same line is one more source. */
export function withImported(ours: Finding[], results: ToolResult[], files: ChangedFile[]): Finding[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const findings = ours.map((finding) => ({ ...finding }));
  const byFault = new Map(
    findings.map((each) => [`${each.path}:${each.line}:${findRule(each.category)?.cwe ?? each.category}`, each]),
  );
  for (const result of results) {
    const { tool, rule, severity, path, message, cwes } = result;
    const file = byPath.get(path);
    const anchor = file && anchorOf(result, file);
    if (!anchor) continue;
    const { line } = anchor;
    const twin = [...cwes, rule].map((fault) => byFault.get(`${path}:${line}:${fault}`)).find(Boolean);
    if (twin) {
      twin.sources = [...new Set([...twin.sources, tool])];
      continue;
    }
    const title = clip(message.split("\n")[0] ?? "", 120);
    const finding: Finding = {
      id: findingId(path, rule, anchor.line === result.line ? anchor.text : message),
      category: rule,
      severity,
      standing: "confirmed",
      blocking: false,
      path,
      line,
      endLine: line,
      inline: withinOneHunk(file, line, line),
      title,
      body: `${title === message ? "" : `${message}\n\n`}Reported by ${tool} as \`${rule}\`.`,
      suggestion: null,
      sources: [tool],
    };
    byFault.set(`${path}:${line}:${rule}`, finding);
    findings.push(finding);
  }
  return findings;
}
