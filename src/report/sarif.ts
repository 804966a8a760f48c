import type { Log, ReportingDescriptor, Result } from "sarif";
import type { Finding } from "../core/finding.ts";
import type { ReviewRecord } from "../core/record.ts";
import { clip, count } from "../core/text.ts";
import { findRule } from "../rules/catalog.ts";
import { asUriPath } from "./words.ts";

const LEVELS = { critical: "error", warning: "warning", note: "note" } as const;

/** Code Scanning keeps this many results of a run, and refuses a file over 10 MB gzipped. */
const MAX_RESULTS = 5000;
const MAX_MESSAGE = 1500;

/**
 * One run, whatever the number of reviewers. Findings with no file to point at stay out.
 * An upload closes the alerts that it omits within its category, so each `poster` has its own.
 */
export function toSarif({ findings, files, status, error }: ReviewRecord, poster?: string): Log {
  const deleted = new Set(files.filter((file) => file.deleted).map(({ path }) => path));
  const located = findings.filter(({ path }) => path && !deleted.has(path)).slice(0, MAX_RESULTS);
  const left = findings.length - located.length;
  const toolExecutionNotifications = [
    ...(error ? [{ level: "error" as const, message: { text: literal(error) } }] : []),
    ...(left > 0
      ? [
          {
            level: "warning" as const,
            message: { text: `Left out, for want of a file or of room: ${count(left, "finding")}.` },
          },
        ]
      : []),
  ];
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Pullproof", rules: [...new Set(located.map(({ category }) => category))].map(rule) } },
        automationDetails: { id: poster ? `pullproof/${poster}/` : "pullproof/" },
        invocations: [{ executionSuccessful: status === "complete", toolExecutionNotifications }],
        results: located.map(result),
      },
    ],
  };
}

function rule(id: string): ReportingDescriptor {
  const known = findRule(id);
  if (known) {
    const { title, help, remedy, cwe } = known;
    return {
      id,
      shortDescription: { text: title },
      fullDescription: { text: help },
      help: { text: `${help} ${remedy}` },
      properties: { tags: cwe ? [`external/cwe/cwe-${cwe}`] : [] },
    };
  }
  const text = `A fault of the kind "${id}" that a change introduces.`;
  return {
    id,
    shortDescription: { text: id },
    fullDescription: { text },
    help: { text: `${text} The result's message gives the failing case.` },
  };
}

function result({ id, category, severity, path, line, endLine, title, body, standing, blocking }: Finding): Result {
  const uri = asUriPath(path);
  return {
    ruleId: category,
    level: LEVELS[severity],
    message: { text: literal(clip(`${title}\n${body}`, MAX_MESSAGE)) },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: line, endLine } } }],
    // The one fingerprint that Code Scanning reads. A finding's id already ignores line shifts.
    partialFingerprints: { primaryLocationLineHash: `${id}:1` },
    properties: { standing, blocking },
  };
}

/** In a SARIF message `[text](target)` is a link. */
function literal(text: string): string {
  return text.replaceAll("](", "] (");
}
