import type { Config } from "./config.ts";
import * as paths from "./paths.ts";
import { type Risk, type Tier, tiers } from "./record.ts";
import { count, listSome } from "./text.ts";

const MEDIUM_LINES = 100;
const HIGH_LINES = 1000;

const SENSITIVE_NAME =
  /(^|[/._-])(o?auth[nz]?|authenticat\w+|authori[sz]\w+|login|sessions?|passwords?|permissions?|crypto|security|payments?|billing)([/._-]|$)/i;

export const reviewersFor: Record<Tier, number> = { low: 1, medium: 2, high: 3 };

export function isDeeper(tier: Tier, than: Tier): boolean {
  return tiers.indexOf(tier) > tiers.indexOf(than);
}

/** A plan has paths and no line counts yet. `floor` is a tier that a label or the plan has asked for. */
export function assessRisk(files: { path: string; lines: number }[], config: Config, floor: Tier = "low"): Risk {
  const isCode = (path: string) => !paths.isProse(path) && !paths.isTest(path) && !paths.isLockfile(path);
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
