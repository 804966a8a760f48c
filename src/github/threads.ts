import { readFindingMarker } from "../report/inline-comment.ts";
import { type Api, type Hub, PAGE } from "./hub.ts";

export type ReviewComment = Awaited<ReturnType<Api["rest"]["pulls"]["listReviewComments"]>>["data"][number];

/** An inline comment in which a bot reported a finding. */
export interface Thread {
  root: ReviewComment;
  replies: ReviewComment[];
  poster: string;
  keys: string[];
}

interface ThreadState {
  id: string;
  isResolved: boolean;
  comments: { nodes: { fullDatabaseId: string; lastEditedAt: string | null }[] };
}

interface ThreadsPage {
  repository: {
    pullRequest: {
      reviewThreads: { nodes: ThreadState[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
    };
  };
}

const THREADS = `query Threads($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { id isResolved comments(first: 100) { nodes { fullDatabaseId lastEditedAt } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

const RESOLVE = `mutation Resolve($id: ID!) {
  resolveReviewThread(input: { threadId: $id }) { thread { id } }
}`;

export function listReviewComments({ api, at }: Hub, pull_number: number): Promise<ReviewComment[]> {
  return api.paginate(api.rest.pulls.listReviewComments, { ...at, ...PAGE, pull_number });
}

/** Any bot's threads, since a worker or a person at a terminal does not know the App's name. */
export async function listThreads(hub: Hub, pull: number): Promise<Thread[]> {
  const comments = await listReviewComments(hub, pull);
  return comments.flatMap((root) => {
    const found = root.user?.type === "Bot" && !root.in_reply_to_id && readFindingMarker(root.body);
    return found ? [{ ...found, root, replies: comments.filter((reply) => reply.in_reply_to_id === root.id) }] : [];
  });
}

async function readStates({ api, at }: Hub, number: number): Promise<ThreadState[]> {
  const states: ThreadState[] = [];
  let after: string | null = null;
  for (let more = true; more; ) {
    const page: ThreadsPage = await api.graphql(THREADS, { ...at, number, after });
    const { nodes, pageInfo } = page.repository.pullRequest.reviewThreads;
    states.push(...nodes);
    ({ hasNextPage: more, endCursor: after } = pageInfo);
  }
  return states;
}

/** The ids of the inline comments that nobody has edited. Their `updated_at` may move for other reasons. */
export async function uneditedComments(hub: Hub, pull: number): Promise<Set<number>> {
  const comments = (await readStates(hub, pull)).flatMap((state) => state.comments.nodes);
  return new Set(
    comments.filter(({ lastEditedAt }) => !lastEditedAt).map(({ fullDatabaseId }) => Number(fullDatabaseId)),
  );
}

export async function resolveThreads(hub: Hub, pull: number, threads: Thread[]): Promise<void> {
  if (threads.length === 0) return;
  const roots = new Set(threads.map(({ root }) => String(root.id)));
  for (const { id, isResolved, comments } of await readStates(hub, pull)) {
    if (!isResolved && roots.has(comments.nodes[0]?.fullDatabaseId ?? "")) await hub.api.graphql(RESOLVE, { id });
  }
}
