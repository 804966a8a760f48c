import { gitIdentity, usesJobToken } from "./access.ts";
import { emit } from "./events.ts";
import { OWNER } from "./hub.ts";
import { findIssue, openIssue, recordIssueEvent, touch } from "./issues.ts";
import { notFound, refuse, validationFailed } from "./refusal.ts";
import { pullView } from "./views.ts";

export const ACTIONS_MAY_NOT = "GitHub Actions is not permitted to create or approve pull requests.";

/** Forks live in the same object store, under refs that clients cannot see. */
export function branchRef(owner, branch) {
  return owner === OWNER ? `refs/heads/${branch}` : `refs/forks/${owner}/${branch}`;
}

export function findPull(hub, number) {
  const issue = findIssue(hub, number);
  return issue.pull ? issue : notFound();
}

export function openPullsFrom(hub, ref) {
  return hub.issues.filter(({ state, pull }) => state === "open" && pull && headRef(pull) === ref);
}

export const headRef = (pull) => branchRef(pull.headOwner, pull.branch);
export const baseRef = (pull) => branchRef(OWNER, pull.base);

export function openPull(hub, actor, { headOwner, branch, base, title, body, draft = false }) {
  if (usesJobToken(actor) && !hub.settings.actionsMayOpenPulls) refuse(403, ACTIONS_MAY_NOT);
  const pull = { headOwner, branch, base, draft, reviews: [] };
  const invalid = (field) =>
    refuse(422, "Validation Failed", { errors: [{ resource: "PullRequest", field, code: "invalid" }] });
  pull.head = hub.git.tip(headRef(pull)) ?? invalid("head");
  pull.baseSha = hub.git.tip(baseRef(pull)) ?? invalid("base");
  pull.pastHeads = [];
  if (openPullsFrom(hub, headRef(pull)).some((other) => other.pull.base === base)) {
    validationFailed("PullRequest", `A pull request already exists for ${headOwner}:${branch}.`);
  }
  if (!hub.git.mergeBase(pull.baseSha, pull.head)) {
    validationFailed("PullRequest", `The ${branch} branch has no history in common with ${base}`);
  }
  if (hub.git.isAncestor(pull.head, pull.baseSha)) {
    validationFailed("PullRequest", `No commits between ${base} and ${branch}`);
  }
  const issue = openIssue(hub, actor, { title, body, pull });
  hub.git.run(["update-ref", `refs/pull/${issue.number}/head`, pull.head]);
  return issue;
}

/** `base.sha` moves here and not when the base does, so it is neither the base's tip nor the merge base. */
function setHead(hub, { number, pull }, sha) {
  pull.pastHeads.push(pull.head);
  pull.head = sha;
  pull.baseSha = hub.git.tip(baseRef(pull)) ?? pull.baseSha;
  hub.git.run(["update-ref", `refs/pull/${number}/head`, sha]);
}

/** A closed pull request does not follow its branch, so it catches up now. */
export function prepareToReopen(hub, issue) {
  const { pull } = issue;
  const tip = hub.git.tip(headRef(pull));
  if (pull.mergeSha || !tip || !hub.git.isAncestor(pull.head, tip)) {
    validationFailed("PullRequest", "state cannot be changed. The branch was merged, deleted or force-pushed.");
  }
  setHead(hub, issue, tip);
}

export function moveHead(hub, actor, issue, after) {
  const before = issue.pull.head;
  setHead(hub, issue, after);
  touch(issue);
  if (!hub.git.isAncestor(before, after)) {
    recordIssueEvent(hub, actor, issue, "head_ref_force_pushed", { commit_id: after });
  }
  emitPullEvent(hub, actor, issue, "synchronize", { before, after });
}

export function changeBase(hub, actor, issue, base) {
  const { pull } = issue;
  const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseSha } } };
  pull.baseSha = hub.git.tip(branchRef(OWNER, base)) ?? validationFailed("PullRequest", `No branch ${base}`);
  pull.base = base;
  recordIssueEvent(hub, actor, issue, "base_ref_changed");
  emitPullEvent(hub, actor, issue, "edited", { changes });
}

export function setDraft(hub, actor, issue, draft) {
  issue.pull.draft = draft;
  recordIssueEvent(hub, actor, issue, draft ? "convert_to_draft" : "ready_for_review");
  emitPullEvent(hub, actor, issue, draft ? "converted_to_draft" : "ready_for_review");
}

/** Brings `refs/pull/N/merge` up to date and returns its commit, or nothing on a conflict. */
export function testMerge(hub, { number, pull }) {
  const parents = [hub.git.tip(baseRef(pull)) ?? pull.baseSha, pull.head];
  if (pull.testMerge?.of !== parents.join()) {
    const tree = hub.git.mergedTree(...parents);
    const message = `Merge ${parents[1]} into ${parents[0]}`;
    const sha = tree && hub.git.writeCommit({ tree, parents, message, author: gitIdentity({ login: "web-flow" }) });
    if (sha) hub.git.run(["update-ref", `refs/pull/${number}/merge`, sha]);
    pull.testMerge = { of: parents.join(), sha };
  }
  return pull.testMerge.sha;
}

export function emitPullEvent(hub, actor, issue, action, fields = {}) {
  const pull_request = { ...pullView(hub, issue), merged: Boolean(issue.pull.mergeSha), mergeable: null };
  emit(hub, "pull_request", actor, { action, number: issue.number, pull_request, ...fields }, { issue });
}
