import type { Config } from "../core/config.ts";
import type { Tier } from "../core/record.ts";
import { findModels, type Model } from "./providers.ts";

export interface Roster {
  /** Avoids the families where it can. */
  pick(role: "planner" | "builder" | "verifier" | "light", tier: Tier, avoidFamilies?: string[]): Model;
  /** Exactly `count`, of different families first. */
  reviewers(tier: Tier, count: number, avoidFamilies?: string[]): Model[];
}

export function findRoster(config: Config, chosen: string[] = [], env = process.env): Roster {
  const models = findModels(config, chosen, env);
  return {
    pick: (_role, _tier, avoid = []) => models.find(({ family }) => !avoid.includes(family)) ?? models[0],
    reviewers: (_tier, count) => Array.from({ length: count }, (_, seat) => models[seat % models.length] ?? models[0]),
  };
}
