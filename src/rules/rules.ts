import { setImmediate } from "node:timers/promises";
import { remembered } from "../core/collections.ts";
import type { Config } from "../core/config.ts";
import { type ChangedFile, withinOneHunk } from "../core/diff.ts";
import { awaitedLater } from "../core/errors.ts";
import { type Finding, findingId, withDistinctIds } from "../core/finding.ts";
import { isLockfile } from "../core/paths.ts";
import type { ReviewRecord } from "../core/record.ts";
import type { ToolResult } from "../core/tool-result.ts";
import type { Tree } from "../repo/tree.ts";
import { Change, editsCode, isProductCode } from "./change.ts";
import { parser } from "./code/parse.ts";
import { withImported } from "./imported.ts";
import { introduced } from "./introduced.ts";
import { type ConfiguredRule, configuredRules } from "./levels.ts";
import { screen } from "./outline/screen.ts";
import type { Report } from "./rule.ts";
import { addedSuppressions, unsuppressed } from "./suppressions.ts";

interface RulesInput {
  /** Every changed file, the skipped ones too. */
  files: ChangedFile[];
  skipped: Set<string>;
  head: Tree;
  config: Config;
  /** Other tools' results. */
  imported?: ToolResult[];
  /** Takes no shortcut. The findings are the same, and the shortcuts are tested against it. */
  exhaustive?: boolean;
}

interface RulesResult {
  findings: Finding[];
  /** The suppression comments that the change adds. */
  suppressions: ReviewRecord["suppressions"];
  unparsed: ReviewRecord["unparsed"];
}

/** The findings that need no model. */
export async function runRules(input: RulesInput): Promise<RulesResult> {
  const { files, skipped, head, config, imported = [], exhaustive } = input;
  const reviewed = files.filter(({ path }) => !skipped.has(path));
  const change = new Change(reviewed, files, head, config.rules, exhaustive);
  const findings = new Map<string, Finding>();
  for (const [rule, reports] of await reportsOn(change)) {
    for (const report of reports.filter(({ path }) => rule.appliesTo(path)))
      remembered(findings, `${rule.id}:${report.path}:${report.line}`, () => toFinding(rule, report, change));
  }
  // An audit is about the lockfile, which no rule or model reads.
  const audited = files.filter(({ path }) => !skipped.has(path) || isLockfile(path));
  const merged = withImported([...findings.values()], imported, audited);
  const reasons = await Promise.all(reviewed.map((file) => change.whyUnparsed(file)));
  return {
    findings: await unsuppressed(withDistinctIds(merged), change),
    suppressions: addedSuppressions(change),
    unparsed: reviewed.flatMap(({ path }, at) => (reasons[at] ? { path, reason: reasons[at] } : [])),
  };
}

async function reportsOn(change: Change): Promise<(readonly [ConfiguredRule, Report[]])[]> {
  const edited = change.files.filter(editsCode);
  const paths = edited.map(({ path }) => path);
  // Git reads, and the grammars compile, while the rules that need neither are at work.
  const texts = awaitedLater(Promise.all(paths.map(change.head.text)));
  const ready = awaitedLater(Promise.all([texts, paths.length > 0 && (await parser()).loadGrammars(paths)]));
  await setImmediate();

  const productPaths = new Set(change.files.map(({ path }) => path).filter(isProductCode));
  const rules = configuredRules(change.config, (path) => productPaths.has(path));
  // Judging a hit, or a whole change, is mostly waiting for git, so it goes on beside the parsing.
  const judge = (rule: ConfiguredRule, reports: Report[] | Promise<Report[]>) =>
    awaitedLater(Promise.resolve(reports).then((found) => [rule, found] as const));
  const acrossFiles = rules.flatMap((rule) =>
    rule.inChange && change.files.some(({ path }) => rule.appliesTo(path)) ? judge(rule, rule.inChange(change)) : [],
  );
  await ready;
  const inFiles: typeof acrossFiles = [];
  for (const file of edited) {
    const applicable = rules.filter((rule) => rule.inCode && rule.appliesTo(file.path));
    const wanted = applicable.length > 0 ? await screen(applicable, file, change) : [];
    const code = wanted.length > 0 ? await change.head.code(file.path) : undefined;
    for (const rule of wanted) {
      const hits = code && rule.inCode?.(code, change.config);
      if (hits?.length) inFiles.push(judge(rule, introduced(hits, rule, file, change)));
    }
  }
  return Promise.all([...inFiles, ...acrossFiles]);
}

function toFinding(rule: ConfiguredRule, report: Report, change: Change): Finding {
  const { id } = rule;
  const { path, line } = report;
  const level = rule.levelAt(path);
  const file = change.file(path);
  return {
    id: findingId(path, id, report.code),
    category: id,
    severity: level && level !== "off" ? level : (report.severity ?? rule.severity),
    standing: rule.certain && !report.doubtful ? "confirmed" : "unverified",
    blocking: false,
    path,
    line,
    endLine: line,
    inline: file !== undefined && withinOneHunk(file, line, line),
    title: rule.title,
    body: `${report.message} ${rule.remedy}`.trim(),
    suggestion: null,
    sources: ["rules"],
  };
}
