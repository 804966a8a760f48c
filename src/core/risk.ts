import type { Config } from "./config.ts";
import * as paths from "./paths.ts";
import { type Risk, type Tier, tiers } from "./record.ts";
import { count, listSome } from "./text.ts";
import type { Trait } from "./traits.ts";

const MEDIUM_LINES = 100;
const HIGH_LINES = 1000;

const SENSITIVE_NAME =
  /(^|[/._-])(o?auth[nz]?|authenticat\w+|authori[sz]\w+|login|sessions?|passwords?|permissions?|crypto|security|payments?|billing)([/._-]|$)/i;

export const reviewersFor: Record<Tier, number> = { low: 1, medium: 2, high: 3 };

export function isDeeper(tier: Tier, than: Tier): boolean {
  return tiers.indexOf(tier) > tiers.indexOf(than);
}

/** A plan has paths and no line counts yet. `floor` is a tier that a label or the plan has asked for. */
export function assessRisk(
  files: { path: string; lines: number; traits?: Trait[] }[],
  config: Config,
  floor: Tier = "low",
): Risk {
  // `risk.low` takes a path out of the guesses from its size, name and content, and out of nothing else.
  const isListedLow = paths.matcher(config.risk.low);
  const isCode = (path: string) => ![paths.isProse, paths.isTest, paths.isLockfile, isListedLow].some((is) => is(path));
  const signals: { tier: Tier; reason: string }[] = [];
  const touching = (tier: Tier, what: string, matches: (path: string) => boolean) => {
    const hits = new Set(files.map(({ path }) => path).filter((path) => matches(path)));
    if (hits.size > 0) signals.push({ tier, reason: `${what}: ${listSome([...hits], 3)}` });
  };

  touching("high", "workflows or CI settings", paths.isCiSetting);
  touching("high", "review policy", paths.isPolicy);
  touching("high", "migrations", paths.isMigration);
  touching("high", "credentials", paths.isCredential);
  touching("high", "security-sensitive code", (path) => isCode(path) && SENSITIVE_NAME.test(splitCamelCase(path)));
  touching("high", "listed in risk.high", paths.matcher(config.risk.high));
  touching(
    "medium",
    "dependencies or scripts",
    (path) => paths.isManifest(path) || paths.isPackageManagerSetting(path),
  );
  touching("medium", "infrastructure", paths.isInfrastructure);
  touching("medium", "listed in risk.medium", paths.matcher(config.risk.medium));
  for (const trait of ["security", "database", "concurrency"] as const) {
    const having = new Set(files.filter(({ traits }) => traits?.includes(trait)).map(({ path }) => path));
    touching("medium", `${trait} code`, (path) => having.has(path) && isCode(path));
  }

  const lines = files.reduce((sum, file) => sum + (isCode(file.path) ? file.lines : 0), 0);
  const size = `${count(lines, "changed line")} of code`;
  if (lines >= MEDIUM_LINES) signals.push({ tier: lines >= HIGH_LINES ? "high" : "medium", reason: size });
  if (floor !== "low") signals.push({ tier: floor, reason: `raised to ${floor} by a label or the plan` });

  const tier = tiers.findLast((candidate) => signals.some((signal) => signal.tier === candidate));
  return tier
    ? { tier, reasons: signals.map(({ reason }) => reason) }
    : { tier: "low", reasons: [lines > 0 ? `${size}, no sensitive paths` : "no sensitive paths"] };
}

function splitCamelCase(path: string): string {
  return path.replace(/([a-z])([A-Z])/g, "$1-$2");
}

/** For files that are yet to be changed. */
export function riskOfPaths(paths: string[], config: Config): Risk {
  return assessRisk(
    paths.map((path) => ({ path, lines: 0 })),
    config,
  );
}
