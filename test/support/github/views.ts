// The JSON that both replies and event payloads hold. Required fields that nobody reads are filled from the schema.
import { crc32 } from "node:zlib";
import { APP } from "./access.ts";
import { DEFAULT_BRANCH, OWNER, REPO } from "./hub.ts";

export const apiUrl = (hub, path) => `${hub.apiUrl}/repos/${OWNER}/${REPO}/${path}`;
export const webUrl = (hub, path) => `${hub.url}/${OWNER}/${REPO}/${path}`;

export function userView(login) {
  const type = login === OWNER ? "Organization" : "User";
  return { login, id: crc32(login), type: login.endsWith("[bot]") ? "Bot" : type };
}

export function appView(app) {
  if (!app) return null;
  const { id, slug, name, permissions, events } = app;
  return { id, slug, name, permissions, events, owner: userView(app === APP ? OWNER : "github") };
}

export function repositoryView(hub, owner = OWNER) {
  const fullName = `${owner}/${REPO}`;
  return {
    id: crc32(fullName),
    name: REPO,
    full_name: fullName,
    owner: userView(owner),
    private: true,
    fork: owner !== OWNER,
    default_branch: DEFAULT_BRANCH,
    url: `${hub.apiUrl}/repos/${fullName}`,
    html_url: `${hub.url}/${fullName}`,
    clone_url: `${hub.url}/${fullName}.git`,
  };
}

export const labelView = (name) => ({ id: crc32(name), name, color: "ededed", archived_at: null });

/** Even writers can show as contributors, so no value here proves anything. */
export const authorView = (actor) => ({ user: userView(actor.login), author_association: "CONTRIBUTOR" });

const pageOf = (hub, issue) => webUrl(hub, `${issue.pull ? "pull" : "issues"}/${issue.number}`);

function subjectView(hub, issue) {
  return {
    id: issue.id,
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    labels: issue.labels.map(labelView),
    comments: issue.comments.length,
    created_at: issue.createdAt,
    updated_at: issue.updatedAt,
    closed_at: issue.closedAt ?? null,
    html_url: pageOf(hub, issue),
    reactions: reactionsView(hub, issue),
    ...authorView(issue.author),
  };
}

export function issueView(hub, issue) {
  const { pull } = issue;
  return {
    ...subjectView(hub, issue),
    url: apiUrl(hub, `issues/${issue.number}`),
    state_reason: issue.stateReason ?? null,
    ...(pull && {
      draft: pull.draft,
      pull_request: { url: apiUrl(hub, `pulls/${issue.number}`), merged_at: pull.mergedAt ?? null },
    }),
  };
}

export function commentView(hub, issue, comment) {
  return {
    id: comment.id,
    node_id: `IC_${comment.id}`,
    body: comment.body,
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
    html_url: `${pageOf(hub, issue)}#issuecomment-${comment.id}`,
    issue_url: apiUrl(hub, `issues/${issue.number}`),
    performed_via_github_app: appView(comment.author.app),
    reactions: reactionsView(hub, comment),
    ...authorView(comment.author),
  };
}

export function reactionsView(hub, { id }) {
  const given = hub.reactions.filter(({ on }) => on === id);
  const totals = {
    total_count: given.length,
    "+1": 0,
    "-1": 0,
    laugh: 0,
    confused: 0,
    heart: 0,
    hooray: 0,
    eyes: 0,
    rocket: 0,
  };
  for (const { content } of given) totals[content]++;
  return totals;
}

/** What lists show: no `merged`, `mergeable` or counts. */
export function pullView(hub, issue) {
  const { pull } = issue;
  const { comments: _count, ...subject } = subjectView(hub, issue);
  const end = (owner, ref, sha) => ({
    label: `${owner}:${ref}`,
    ref,
    sha,
    user: userView(owner),
    repo: repositoryView(hub, owner),
  });
  return {
    ...subject,
    url: apiUrl(hub, `pulls/${issue.number}`),
    draft: pull.draft,
    head: end(pull.headOwner, pull.branch, pull.head),
    base: end(OWNER, pull.base, pull.baseSha),
    stack: pull.stack,
    merged_at: pull.mergedAt ?? null,
    merge_commit_sha: pull.mergeSha ?? pull.testMerge?.sha ?? null,
  };
}

/** The open pull requests that a run or check names. Those from forks are left out, as on GitHub. */
export function pullsAtView(hub, sha) {
  const repo = { id: repositoryView(hub).id, name: REPO };
  return hub.issues
    .filter(({ state, pull }) => state === "open" && pull?.head === sha && pull.headOwner === OWNER)
    .map(({ id, number, pull }) => ({
      id,
      number,
      head: { ref: pull.branch, sha, repo },
      base: { ref: pull.base, sha: pull.baseSha, repo },
    }));
}

export function runView(hub, run) {
  return {
    id: run.id,
    // With `run-name`, this is not reliably the workflow's name.
    name: run.workflow.definition["run-name"] ? run.title : run.workflow.name,
    display_title: run.title,
    path: run.workflow.path,
    workflow_id: run.workflow.id,
    event: run.event.name,
    status: run.status,
    conclusion: run.conclusion,
    head_sha: run.source.headSha,
    head_branch: run.source.headBranch,
    run_number: run.number,
    run_attempt: run.attempt,
    check_suite_id: run.suiteId,
    created_at: run.createdAt,
    updated_at: run.updatedAt,
    run_started_at: run.createdAt,
    url: apiUrl(hub, `actions/runs/${run.id}`),
    html_url: webUrl(hub, `actions/runs/${run.id}`),
    actor: userView(run.event.actor.login),
    triggering_actor: userView(run.event.actor.login),
    pull_requests: pullsAtView(hub, run.source.headSha),
    repository: repositoryView(hub),
    head_repository: repositoryView(hub, run.source.headOwner),
  };
}
