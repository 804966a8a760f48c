import type { Config } from "../core/config.ts";
import type { Cost } from "../core/cost.ts";
import { Budget } from "../models/budget.ts";
import { findRoster, type Roster } from "../models/roster.ts";
import type { Repo } from "../repo/git.ts";

/** All that a phase is given besides its inputs. It knows nothing of GitHub. */
export interface Context {
  repo: Repo;
  config: Config;
  budget: Budget;
  sandbox: boolean;
  /** Throws a ModelError if none is set up, which only the phases that call it mind. */
  models(): Roster;
  log(line: string): void;
}

/** `chosen` holds the models named on the command line. */
export function createContext({
  cap,
  chosen,
  ...given
}: Omit<Context, "budget" | "models"> & { cap: Cost; chosen?: string[] }): Context {
  return { ...given, budget: new Budget(cap), models: () => findRoster(given.config, chosen) };
}
