// Plain copies of the state, for assertions and narration. Lists are oldest first.
import { latestStatuses } from "./checks.ts";
import { threadsOf } from "./reviews.ts";

const commentSnapshot = ({ id, author, body }) => ({ id, author: author.login, body });

export function issueSnapshot({ number, title, body, state, labels, comments }) {
  return { number, title, body, state, labels: [...labels], comments: comments.map(commentSnapshot) };
}

export function pullSnapshot(issue) {
  const { branch, base, head, draft, mergeSha, mergedBy, reviews } = issue.pull;
  return {
    ...issueSnapshot(issue),
    author: issue.author.login,
    branch,
    base,
    head,
    draft,
    merged: Boolean(mergeSha),
    mergeSha,
    mergedBy: mergedBy?.login,
    threads: threadsOf(issue.pull).map(([{ id, path, line, body, resolved = false }, ...replies]) => ({
      id,
      path,
      line,
      body,
      resolved,
      replies: replies.map((reply) => reply.body),
    })),
    reviews: reviews.map(({ author, state, commit, body, comments }) => ({
      author: author.login,
      state,
      commit,
      body,
      comments: comments.map(({ path, line, startLine, side, body }) => ({ path, line, startLine, side, body })),
    })),
  };
}

export function jobSnapshot({ name, conclusion, log, summary, env, permissions }) {
  return { name, conclusion, log, summary, env: { ...env }, permissions: { ...permissions } };
}

export function runSnapshot(hub, run) {
  const asText = (files) => Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, bytes.toString()]));
  return {
    id: run.id,
    workflow: run.workflow.file,
    event: run.event.name,
    title: run.title,
    head: run.source.headSha,
    status: run.status,
    conclusion: run.conclusion,
    jobs: run.jobs.map(jobSnapshot),
    artifacts: hub.artifacts
      .filter((artifact) => artifact.run === run)
      .map(({ name, files }) => ({ name, files: asText(files) })),
  };
}

export function checkRunSnapshots(hub, sha) {
  return hub.checkRuns
    .filter((check) => check.sha === sha)
    .map(({ id, app, fields: { name, status, conclusion, output }, annotations }) => ({
      id,
      app: app.slug,
      name,
      status,
      conclusion,
      output: { ...output, annotations: [...annotations] },
    }));
}

export function statusSnapshots(hub, sha) {
  return latestStatuses(hub, sha).map(({ context, state, description, target_url, actor }) => ({
    context,
    state,
    description,
    targetUrl: target_url,
    author: actor.login,
  }));
}
