import { needsApprovalToPush } from "../../core/paths.ts";
import type { Outcome } from "../../core/record.ts";
import { git, gitList } from "../../repo/git.ts";
import { mask } from "../../repo/secrets.ts";
import { commitFiles } from "../../repo/tree.ts";
import { paragraphs } from "../prompt.ts";
import { existingTests } from "./account.ts";
import { publishable, trailersIn } from "./message.ts";
import type { Built, Site } from "./work.ts";

export const NOTHING_BUILT = {
  summary: "",
  paths: [],
  heldDiff: "",
  rounds: [],
  stuck: null,
  walkthrough: "",
  tests: [],
  trailers: [],
  fixes: [],
};

/** Paths, trailers and tests are read back from the commits, so the record cannot say more than they hold. */
export async function outcomeOf({ repo, inputs }: Site, built: Built): Promise<Outcome<"build">> {
  const { head, works, fixes = [] } = built;
  const made = ["--first-parent", "--reverse", `${inputs.head}..${head}`];
  const accounts = works.map(({ account }) => account);
  const [commits, messages, tests] = await Promise.all([
    git(repo, ["rev-list", ...made]),
    git(repo, ["rev-list", "--format=%B", ...made]),
    existingTests(
      accounts.flatMap((account) => account.tests),
      commitFiles(repo, head),
    ),
  ]);
  // Each commit counts, even if a later one undoes it. A merge counts where it differs from both its parents.
  const diff = ["diff-tree", "--stdin", "--no-commit-id", "-r", "-c", "--ignore-submodules=none"];
  const paths = [...new Set(await gitList(repo, [...diff, "-z", "--name-only"], { input: commits }))].sort();
  const held = paths.filter(needsApprovalToPush).map((path) => `:(literal)${path}`);
  const heldDiff = held.length > 0 ? await git(repo, [...diff, "-p", "--text", "--", ...held], { input: commits }) : "";

  const stuck = (await publishable(paragraphs(...built.stuck), 12_000)) || null;
  const breakdown = head === inputs.head ? works.find(({ broke }) => broke)?.stuck : undefined;
  const summary = paragraphs(...accounts.map((account) => account.summary));
  const reasons = paragraphs(...fixes.map(({ title, dropped }) => `${title}: ${dropped}`));
  return {
    phase: "build",
    base: inputs.head,
    head,
    status: breakdown ? "failed" : "complete",
    error: breakdown ? await mask(breakdown) : null,
    summary: await publishable(head === inputs.head ? (stuck ?? (reasons || summary)) : summary, 4000),
    paths,
    heldDiff: await mask(heldDiff),
    rounds: works.flatMap(({ rounds }) => rounds),
    stuck: breakdown ? null : stuck,
    walkthrough: await publishable(
      paragraphs(...accounts.map((each) => each.walkthrough.trim() || each.summary)),
      4000,
    ),
    tests: (inputs.plan?.criteria ?? []).map(({ id }) => ({
      criterion: id,
      tests: tests.filter(({ criterion }) => criterion === id).map(({ path, name }) => ({ path, name })),
    })),
    trailers: trailersIn(messages),
    fixes: await Promise.all(
      fixes.map(async ({ title, dropped }) => ({
        title: await publishable(title, 200),
        dropped: dropped && (await publishable(dropped, 2000)),
      })),
    ),
  };
}
