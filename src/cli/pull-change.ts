import { UserError } from "../core/errors.ts";
import { shortId } from "../core/text.ts";
import { readIntent } from "../github/intent.ts";
import { isFromFork } from "../github/pull-facts.ts";
import { openRepo, resolveCommit } from "../repo/commits.ts";
import { git } from "../repo/git.ts";
import { credentials } from "../repo/remote.ts";
import { readAboutPull } from "./personal-hub.ts";

interface PullChange {
  base: string;
  head: string;
  intent: string;
  fromFork: boolean;
}

/** Fetches a pull request from the base repository, which holds a fork's commits too. No branch or file is touched. */
export async function fetchPull(pr: string): Promise<PullChange> {
  const repo = await openRepo(process.cwd());
  return readAboutPull(pr, async (hub, number) => {
    const { data: pull } = await hub.api.rest.pulls.get({ ...hub.at, pull_number: number });
    const url = pull.base.repo.clone_url;
    const kept = `refs/pullproof/pull/${number}`;
    // Once it is merged, the base's tip holds the change, and there would be nothing to compare.
    const base = pull.state === "open" ? `refs/heads/${pull.base.ref}` : pull.base.sha;
    const refspecs = [`+refs/pull/${number}/head:${kept}/head`, `+${base}:${kept}/base`];
    const env = credentials({ url, token: await hub.token() });
    await git(repo, ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", url, ...refspecs], { env });

    const head = await resolveCommit(repo, `${kept}/head`);
    if (head !== pull.head.sha) {
      throw new UserError(
        `GitHub says that #${number} is at ${shortId(pull.head.sha)}, but its ref is at ${shortId(head)}. It may just have been pushed to: try again.`,
      );
    }
    return {
      base: await resolveCommit(repo, `${kept}/base`),
      head,
      intent: await readIntent(hub, pull),
      fromFork: isFromFork(pull),
    };
  });
}
