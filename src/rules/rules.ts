import type { Log } from "sarif";
import type { Config } from "../core/config.ts";
import { type ChangedFile, linesOf } from "../core/diff.ts";
import { type Finding, findingId } from "../core/finding.ts";
import { isProse, isTest } from "../core/paths.ts";
import { findSecrets } from "../repo/secrets.ts";
import type { Tree } from "../repo/tree.ts";

const CATEGORY = "hardcoded-secret";

/** A password inside an address is nearly always a placeholder or a local one. It is masked, but not reported. */
const DOUBTFUL_KINDS = ["basicauth", "database-connection-string"];

interface RulesInput {
  /** Every changed file, the skipped ones too. */
  files: ChangedFile[];
  skipped: Set<string>;
  base: Tree;
  head: Tree;
  config: Config;
  /** Other tools' results. */
  imported?: Log[];
}

interface RulesResult {
  findings: Finding[];
  /** The suppression comments that the change adds. */
  suppressions: { path: string; line: number; rule: string; reason: string }[];
}

/** The findings that need no model. */
export async function runRules({ files, skipped }: RulesInput): Promise<RulesResult> {
  const included = files.filter(({ path }) => !skipped.has(path));
  return { findings: (await Promise.all(included.map(addedSecrets))).flat(), suppressions: [] };
}

async function addedSecrets(file: ChangedFile): Promise<Finding[]> {
  const { path } = file;
  const added = linesOf(file, "+");
  const text = added.map((line) => line.text).join("\n");
  const removed = linesOf(file, "-")
    .map((line) => line.text)
    .join("\n");
  const secrets = (await findSecrets(text)).filter(
    ({ kind, start, end }) => !DOUBTFUL_KINDS.includes(kind) && !removed.includes(text.slice(start, end)),
  );
  const byLine = new Map(
    secrets.map((secret) => [added[text.slice(0, secret.start).split("\n").length - 1]?.line ?? 1, secret]),
  );
  return [...byLine].map(([line, { kind, start, end }]) => ({
    id: findingId(path, CATEGORY, text.slice(start, end)),
    category: CATEGORY,
    // Tests and docs often hold made-up tokens of the right shape.
    severity: isTest(path) || isProse(path) ? "warning" : "critical",
    standing: "confirmed",
    blocking: false,
    path,
    line,
    endLine: line,
    inline: true,
    title: `A secret (${kind}) is committed`,
    body: "Anyone who can read the repository or its history can use it. Revoke it, and read the new one from the environment.",
    suggestion: null,
    sources: ["rules"],
  }));
}
