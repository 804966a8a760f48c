import type { Config } from "../../core/config.ts";
import { findDanger } from "../../core/danger.ts";
import type { ChangedFile } from "../../core/diff.ts";
import type { ReviewInputs } from "../../core/job.ts";
import type { ReviewRecord } from "../../core/record.ts";
import type { Repo } from "../../repo/git.ts";
import { readTestChanges, sidesOf } from "../../repo/test-changes.ts";
import { runRules } from "../../rules/rules.ts";

/** Plain data, so that it can be sent to another thread. */
export interface Specimen extends Pick<ReviewInputs, "base" | "head" | "imported"> {
  repo: Repo;
  config: Config;
  changed: ChangedFile[];
  skipped: Set<string>;
  isTooLarge: boolean;
}

export interface Examination {
  ruled: Promise<Pick<ReviewRecord, "findings" | "suppressions" | "unparsed">>;
  danger: Promise<ReviewRecord["danger"]>;
}

/** What code alone can say of a change. The rules go first, since a verifier may be waiting for their findings. */
export function examine(specimen: Specimen): Examination {
  const { repo, base, head, changed, isTooLarge, config } = specimen;
  const trees = sidesOf(repo, base, head);
  const ruled = runRules({ ...specimen, head: trees.head, files: isTooLarge ? [] : changed });
  const testChanges = ruled.then(() => readTestChanges(changed, trees, { named: false }));
  return { ruled, danger: testChanges.then((tests) => findDanger(changed, tests, config)) };
}
