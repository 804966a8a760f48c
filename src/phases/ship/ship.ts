import path from "node:path";
import { namesId } from "../../core/command.ts";
import { type Deploy, lossesId, NOT_STARTED } from "../../core/deploy.ts";
import { UserError } from "../../core/errors.ts";
import type { ShipInputs } from "../../core/job.ts";
import { schemaMatcher } from "../../core/paths.ts";
import type { Outcome } from "../../core/record.ts";
import type { ShipConfig } from "../../core/ship-config.ts";
import { shortId } from "../../core/text.ts";
import { changedPaths } from "../../repo/commits.ts";
import { git } from "../../repo/git.ts";
import { withLargeTempDir } from "../../repo/large-folders.ts";
import { isAncestor } from "../../repo/merge.ts";
import type { Context } from "../context.ts";
import { lossesByCommand, lossesByMigration } from "./losses.ts";
import { readSecrets } from "./secrets.ts";
import { type Release, Steps } from "./steps.ts";

/** All that can throw comes before the first command. `checkpoint` gets the outcome that would stand if it were killed. */
export async function ship(
  { base, head, tip, baseWasHealthy, migrated, approvals }: ShipInputs,
  { repo, config, log }: Context,
  checkpoint: (outcome: Outcome<"ship">) => void,
): Promise<Outcome<"ship">> {
  const settings = config.ship;
  if (!settings) throw new UserError('The config has no "ship".');
  const common = { ...NOT_STARTED, phase: "ship", base, head, status: "complete", error: null } as const;
  if (!(await isAncestor(repo, head, tip))) throw new UserError(`${shortId(head)} is not on the default branch.`);
  const canGoBack = baseWasHealthy && (await isAncestor(repo, base, tip));
  if (canGoBack && (await isAncestor(repo, head, base))) return { ...common, outcome: "outdated" };

  const secrets = readSecrets(settings.secrets);
  const isMigrated = !!migrated && !(await changedPaths(repo, migrated, head)).some(schemaMatcher(settings.migrations));
  const toRun = isMigrated ? { ...settings, migrate: [] } : settings;
  const destructive = [
    ...(isMigrated ? [] : await lossesByMigration(repo, base, head, config)),
    ...(await lossesByCommand(repo, base, head, toRun)),
  ];
  const id = lossesId(head, destructive);
  if (destructive.length > 0 && !approvals.some((argument) => namesId({ argument }, id)))
    return { ...common, outcome: "needs approval", destructive };

  const ending = (outcome: Deploy["outcome"], steps: Deploy["steps"]): Outcome<"ship"> => {
    const known = { ...common, outcome, steps, destructive };
    if (outcome === "interrupted") return { ...known, status: "partial", error: "It was cut off." };
    return outcome === "not started" ? { ...known, status: "failed", error: "The set-up failed." } : known;
  };
  return withLargeTempDir(async (folder) => {
    const checkOut = async (commit: string, name: string): Promise<Release> => {
      const dir = path.join(folder, name);
      await git(repo, ["worktree", "add", "--quiet", "--detach", dir, commit]);
      return { commit, dir };
    };
    const release = await checkOut(head, "release");
    const previous = canGoBack ? await checkOut(base, "previous") : undefined;
    const steps = new Steps(settings, secrets, (taken) => checkpoint(ending("interrupted", taken)), log);
    return ending(await deploy(steps, toRun, release, previous), steps.taken);
  });
}

async function deploy(
  steps: Steps,
  config: ShipConfig,
  release: Release,
  previous?: Release,
): Promise<Deploy["outcome"]> {
  if ((await steps.run("setup", config.setup, release)) !== "passed") return "not started";
  const migration = await steps.run("migrate", config.migrate, release);
  if (migration !== "passed") return migration === "failed" ? "migration failed" : "interrupted";
  const deployed = await steps.run("deploy", config.deploy, release);
  // The platform may still be at it, and a rollback would race with that.
  if (deployed === "cut off") return "interrupted";
  const isHealthy =
    deployed === "passed" &&
    (await steps.watch("canary", release)) === "passed" &&
    (await steps.run("canary", config.e2e, release)) === "passed";
  if (isHealthy) return "healthy";
  if (!previous) return "unhealthy";

  const back = [
    ...config.setup,
    ...(config.rollback ?? config.deploy),
    ...(config.health.length > 0 ? [] : config.e2e),
  ];
  const isBack =
    (await steps.run("rollback", back, previous)) === "passed" &&
    (await steps.watch("rollback", previous)) === "passed";
  return isBack ? "rolled back" : "rollback failed";
}
