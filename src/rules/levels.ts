import { matcher } from "../core/paths.ts";
import type { Level, RulesConfig } from "../core/rules-config.ts";
import { catalog } from "./catalog.ts";
import { customRule } from "./custom.ts";
import type { Rule } from "./rule.ts";

export interface ConfiguredRule extends Rule {
  id: string;
  /** What the config says of it at a path. */
  levelAt(path: string): Level | undefined;
  appliesTo(path: string): boolean;
}

/** The catalog and the user's own rules, each with its settings. */
export function configuredRules(config: RulesConfig, isProductCode: (path: string) => boolean): ConfiguredRule[] {
  const overrides = config.overrides.map(({ paths, levels }) => ({ covers: matcher(paths), levels }));
  const own = config.custom.map((custom) => [custom.id, customRule(custom)] as const);
  return [...Object.entries(catalog), ...own].map(([id, rule]) => {
    const levelAt = (path: string) =>
      overrides.findLast(({ covers, levels }) => levels[id] && covers(path))?.levels[id] ?? config.levels[id];
    const appliesTo = (path: string) => {
      const level = levelAt(path);
      return (level ? level !== "off" : isOnByDefault(rule, config)) && (rule.everywhere || isProductCode(path));
    };
    return { ...rule, id, levelAt, appliesTo };
  });
}

function isOnByDefault({ needs }: Rule, config: RulesConfig): boolean {
  if (needs === "strict") return config.profile === "strict";
  return needs === undefined || (needs === "boundaries" ? config.boundaries.length > 0 : config[needs] !== undefined);
}
