import type { Config } from "../../core/config.ts";
import { belongsToTests, isProse, matcher, migrationMatcher } from "../../core/paths.ts";
import type { ShipConfig } from "../../core/ship-config.ts";
import { listSome } from "../../core/text.ts";
import { readChange } from "../../repo/change.ts";
import { changedPaths } from "../../repo/commits.ts";
import type { Repo } from "../../repo/git.ts";
import { commitFiles } from "../../repo/tree.ts";
import { isMigrationFile, lostData } from "../../rules/catalog/migrations.ts";
import { Change } from "../../rules/change.ts";
import { lossyCommandsIn } from "./lossy-commands.ts";

/** What the migrations between two commits destroy. Silencing the rule for reviews does not silence it here. */
export async function lossesByMigration(
  repo: Repo,
  base: string,
  head: string,
  { rules, ship }: Config,
): Promise<string[]> {
  const tree = commitFiles(repo, head);
  const isKnown = migrationMatcher(ship?.migrations);
  const losses: string[] = [];
  for (const file of await readChange(repo, base, head)) {
    if (file.status === "deleted" || !isMigrationFile(file.path, isKnown)) continue;
    // One file at a time, or a statement that another file lost would pass for one that only moved.
    const change = new Change([file], [file], tree, rules);
    const reports = await lostData(change, isKnown);
    losses.push(...reports.map(({ path, line, message }) => `${path}:${line}: ${message}`));
    const isUnread = (await change.head.text(file.path)) === undefined || (await change.whyUnparsed(file));
    if (isUnread) losses.push(`${file.path} cannot be read, so it may destroy data.`);
  }
  return losses;
}

/** What the deploy's own commands destroy. A schema's diff cannot show that it is harmless, so any edit counts. */
export async function lossesByCommand(repo: Repo, base: string, head: string, ship: ShipConfig): Promise<string[]> {
  const { setup, migrate, deploy, rollback = [], e2e } = ship;
  const lossy = await lossyCommandsIn([...setup, ...migrate, ...deploy, ...rollback, ...e2e], commitFiles(repo, head));
  if (lossy.length === 0) return [];
  const changed = (await changedPaths(repo, base, head)).filter((path) => !isProse(path) && !belongsToTests(path));
  const versions = await Promise.all([base, head].map((commit) => commitFiles(repo, commit).readMany(changed)));
  const isNamed = matcher(ship.migrations);
  return lossy.flatMap(({ name, isSchema }) => {
    if (!isSchema) return `\`${name}\` destroys the database's data each time that it runs.`;
    const edited = changed.filter(
      (path) => isNamed(path) || versions.some((texts) => isSchema(path, texts.get(path) ?? "")),
    );
    return edited.length > 0 ? `\`${name}\` drops whatever the edits to ${listSome(edited)} no longer keep.` : [];
  });
}
