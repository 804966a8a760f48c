import type { Config } from "../core/config.ts";
import type { Budget } from "../models/budget.ts";
import type { Models } from "../models/providers.ts";
import type { Repo } from "../repo/git.ts";

/** All that a phase is given besides its inputs. It knows nothing of GitHub. */
export interface Context {
  repo: Repo;
  config: Config;
  budget: Budget;
  sandbox: boolean;
  /** Throws a ModelError if none is set up, which only the phases that call it mind. */
  models(): Models;
  log(line: string): void;
}
