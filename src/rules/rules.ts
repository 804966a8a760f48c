import type { Config } from "../core/config.ts";
import { type ChangedFile, withinOneHunk } from "../core/diff.ts";
import { type Finding, findingId, withDistinctIds } from "../core/finding.ts";
import { isLockfile, matcher } from "../core/paths.ts";
import type { ReviewRecord } from "../core/record.ts";
import type { Level, RulesConfig } from "../core/rules-config.ts";
import type { ToolResult } from "../core/tool-result.ts";
import type { Tree } from "../repo/tree.ts";
import { catalog } from "./catalog.ts";
import { Change, editsCode, isProductCode } from "./change.ts";
import { parser } from "./code/parse.ts";
import { customRule } from "./custom.ts";
import { withImported } from "./imported.ts";
import { introduced } from "./introduced.ts";
import { screen } from "./outline/screen.ts";
import type { Report, Rule } from "./rule.ts";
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
export async function runRules({
  files,
  skipped,
  head,
  config,
  imported = [],
  exhaustive,
}: RulesInput): Promise<RulesResult> {
  const change = new Change(
    files.filter(({ path }) => !skipped.has(path)),
    files,
    head,
    config.rules,
    exhaustive,
  );
  const readable = change.files.filter(({ opaque }) => !opaque);
  const edited = readable.filter(editsCode);
  // Git reads, and the grammars compile, while the rules that need neither are at work.
  const ready = Promise.all([
    ...edited.map(({ path }) => change.text(path)),
    edited.length > 0 && parser().then(({ loadGrammars }) => loadGrammars(edited.map(({ path }) => path))),
  ]);

  const levelOf = levels(config.rules);
  const rules = [
    ...Object.entries(catalog),
    ...config.rules.custom.map((custom) => [custom.id, customRule(custom)] as const),
  ];
  const productPaths = new Set(change.files.map(({ path }) => path).filter(isProductCode));
  const applies = (id: string, rule: Rule, path: string) => {
    const level = levelOf(id, path);
    return (level ? level !== "off" : isOnByDefault(rule, config.rules)) && (rule.everywhere || productPaths.has(path));
  };
  const findings = new Map<string, Finding>();
  const keep = (id: string, rule: Rule, reports: Report[]) => {
    for (const report of reports.filter(({ path }) => applies(id, rule, path))) {
      const place = `${id}:${report.path}:${report.line}`;
      if (!findings.has(place)) findings.set(place, toFinding(id, rule, report, change, levelOf(id, report.path)));
    }
  };

  // Judging a hit, or a whole change, is mostly waiting for git, so it goes on beside the parsing.
  const judge = (id: string, rule: Rule, reports: Report[] | Promise<Report[]>) => {
    const judged = Promise.resolve(reports).then((found): [string, Rule, Report[]] => [id, rule, found]);
    // A failure is met below, in its turn.
    judged.catch(() => {});
    return judged;
  };
  const acrossFiles = rules.flatMap(([id, rule]) =>
    rule.inChange && change.files.some(({ path }) => applies(id, rule, path))
      ? judge(id, rule, rule.inChange(change))
      : [],
  );
  await ready;
  const inFiles: typeof acrossFiles = [];
  for (const file of edited) {
    const applicable = rules.filter(([id, rule]) => rule.inCode && applies(id, rule, file.path));
    const wanted =
      applicable.length > 0
        ? await screen(
            applicable.map(([, rule]) => rule),
            file,
            change,
          )
        : [];
    const code = wanted.length > 0 ? await change.code(file.path) : undefined;
    for (const [id, rule] of applicable.filter(([, rule]) => wanted.includes(rule))) {
      const hits = code && rule.inCode?.(code, config.rules);
      if (hits?.length) inFiles.push(judge(id, rule, introduced(hits, rule, file, change)));
    }
  }
  for (const judged of await Promise.all([...inFiles, ...acrossFiles])) keep(...judged);
  // An audit is about the lockfile, which no rule or model reads.
  const audited = files.filter(({ path }) => !skipped.has(path) || isLockfile(path));
  const merged = withImported([...findings.values()], imported, audited);
  const reasons = await Promise.all(readable.map((file) => change.whyUnparsed(file)));
  return {
    findings: await unsuppressed(withDistinctIds(merged), change),
    suppressions: addedSuppressions(change),
    unparsed: readable.flatMap(({ path }, at) => (reasons[at] ? { path, reason: reasons[at] } : [])),
  };
}

function isOnByDefault({ needs }: Rule, config: RulesConfig): boolean {
  if (needs === "strict") return config.profile === "strict";
  return needs === undefined || (needs === "boundaries" ? config.boundaries.length > 0 : config[needs] !== undefined);
}

/** What the config says of a rule at a path. The last override that matches wins. */
function levels(config: RulesConfig): (id: string, path: string) => Level | undefined {
  const overrides = config.overrides.map(({ paths, levels }) => ({ covers: matcher(paths), levels }));
  return (id, path) =>
    overrides.findLast(({ covers, levels }) => levels[id] && covers(path))?.levels[id] ?? config.levels[id];
}

function toFinding(id: string, rule: Rule, report: Report, change: Change, level: Level | undefined): Finding {
  const { path, line } = report;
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
