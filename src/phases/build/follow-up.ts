import { failedCommands } from "../../core/record.ts";
import { listSome, shortId } from "../../core/text.ts";
import { isAncestor, mergeTrees } from "../../repo/merge.ts";
import { type Workspace, withWorkspace } from "../../repo/workspace.ts";
import { runChecks } from "../check/run-checks.ts";
import { accountSchema } from "./account.ts";
import { resolveConflict } from "./conflicts.ts";
import { repairBrief } from "./prompt.ts";
import { type Built, commitWork, type Site, unfinished, work } from "./work.ts";

/** Each fix starts from those kept so far, and becomes a commit only if the checks then pass. */
export async function keepGreenFixes(site: Site, workspace: Workspace): Promise<Built> {
  const { findings, requests = [] } = site.inputs;
  const built: Required<Built> = { head: site.inputs.head, works: [], stuck: [], fixes: [] };
  // On a red head every fix would look broken, so that is mended first.
  const red = failedCommands(await runChecks(workspace));
  const failures = red.length > 0 ? red : site.inputs.failures;
  const briefs = [
    ...(failures.length > 0 ? [{ failures }] : []),
    ...findings.map((finding) => ({ findings: [finding] })),
    ...requests.map((request) => ({ requests: [request] })),
  ].map(repairBrief);

  let halted: string | undefined;
  for (const brief of briefs) {
    if (halted) {
      built.fixes.push({ title: brief.title, dropped: `Not tried. ${halted}` });
      continue;
    }
    site.log(`build: ${brief.title}`);
    await workspace.checkout(built.head);
    const done = await work(site, workspace, built.head, brief);
    const head = done.stuck ? built.head : await commitWork(site, done, [built.head]);
    const isKept = head !== built.head;
    const dropped = isKept ? null : (done.stuck ?? `The builder changed nothing. ${done.account.summary}`);
    built.fixes.push({ title: brief.title, dropped });
    built.head = head;
    built.works.push(isKept ? done : { ...done, account: unfinished(brief) });
    if (red.length > 0 && head === site.inputs.head) halted = "The checks fail without it.";
  }
  return built;
}

/** A clean merge needs no model and no workspace: the `check` phase judges it. */
export async function mergeIn(site: Site, built: Built, theirs: string): Promise<Built> {
  const { repo } = site;
  if (await isAncestor(repo, theirs, built.head)) return built;
  const parents: [string, string] = [built.head, theirs];
  const what = `the base at ${shortId(theirs)}`;
  const { tree, conflicts } = await mergeTrees(repo, ...parents);
  const account = accountSchema.parse({ subject: `Merge ${what}`, summary: "" });
  const { work: done, left } =
    conflicts.length === 0
      ? { work: { tree, account, rounds: [], stuck: null }, left: undefined }
      : await resolveConflict(site, { what, parents, tree, conflicts }, (start, brief) =>
          withWorkspace({ ...site, base: theirs, head: start }, (workspace) => work(site, workspace, start, brief)),
        );
  if (left !== undefined) {
    const why = `The branch conflicts with ${what} in ${listSome(conflicts)}, and is left unmerged. ${left}`;
    return { ...built, stuck: [...built.stuck, why] };
  }
  const head = await commitWork(site, done, parents);
  return {
    ...built,
    head,
    works: [...built.works, done],
    stuck: [...built.stuck, ...(done.stuck ? [done.stuck] : [])],
  };
}
