import { setTimeout as sleep } from "node:timers/promises";
import { CONFIG_PATHS } from "../core/config.ts";
import { type Decision, hold } from "../core/decision.ts";
import { messageOf, UserError } from "../core/errors.ts";
import type { Facts } from "../core/facts.ts";
import type { Gate } from "../core/gate.ts";
import { mergeRequest } from "../core/line.ts";
import { clip, listSome, oneLine, shortId } from "../core/text.ts";
import { evidenceSummary } from "../report/merge-message.ts";
import { bestEffort, dataUnless, type Hub, isRefusal, statusOf } from "./hub.ts";
import { fromNow, savePlace } from "./line.ts";
import { enqueue } from "./merge-queue.ts";
import { type Policy, readBranch } from "./policy.ts";
import { pushWorkflows } from "./push-workflows.ts";

const POLLS_MS = [500, 1500, 4000];
/** A branch rule that is unmet may come to be met with no event, as when a conversation is resolved. */
const REFUSAL_MS = 10 * 60_000;

/** Returns the merge commit, or nothing when the facts have changed: it was queued or refused, or something moved. */
export async function merge(
  hub: Hub,
  policy: Policy,
  facts: Facts,
  decision: Decision,
  gate: Gate,
): Promise<string | undefined> {
  const { api, at } = hub;
  const { config, pull, task } = facts;
  const pull_number = pull?.number ?? 0;
  const note = async (state: "queued" | "refused", why?: string, until?: string): Promise<undefined> => {
    await savePlace(hub, Number(facts.subject), { state, since: fromNow(0), request: mergeRequest(facts), why, until });
  };
  const unable = await whyTokenCannot(hub, policy, facts);
  if (unable) return note("refused", unable);

  const live = await readMergeability(hub, pull_number);
  const isAsJudged = ({ state, draft, head, base }: typeof live) =>
    state === "open" && !draft && head.sha === gate.head && base.ref === policy.branch;
  if (!isAsJudged(live)) return;
  if (!live.mergeable) {
    await savePlace(hub, Number(facts.subject), undefined);
    throw new UserError("GitHub has not yet found that this merges cleanly. Pullproof asks again at the next event.");
  }
  // `sha` pins the head alone, so the base is read at the last moment.
  if (!pull?.queue && (await readBranch(hub, policy.branch)).tip !== policy.tip) return;

  let mergedAs: string;
  try {
    if (pull?.queue) return await enqueue(hub, live.node_id, gate.head).then(() => note("queued"));
    const { method: merge_method } = config.merge;
    const commit_message = evidenceSummary(facts, decision, gate);
    mergedAs = (await api.rest.pulls.merge({ ...at, pull_number, sha: gate.head, merge_method, commit_message })).data
      .sha;
  } catch (error) {
    // It may have landed all the same, or another controller's may have.
    const { data: after } = await api.rest.pulls.get({ ...at, pull_number });
    const status = statusOf(error) ?? 0;
    if (after.merged && after.merge_commit_sha) mergedAs = after.merge_commit_sha;
    else if (!isRefusal(error) || status >= 500 || status === 429) throw error;
    // What someone did in that instant may be the cause, even if they have undone it.
    else if (!isAsJudged(after) || after.updated_at !== live.updated_at) return;
    else if (status === 409 || (await readBranch(hub, policy.branch)).tip !== policy.tip) return;
    else {
      const why = `GitHub refused: ${clip(oneLine(messageOf(error)), 500)}`;
      return note("refused", why, status === 403 ? undefined : fromNow(REFUSAL_MS));
    }
  }
  if (config.merge.method !== "rebase" && !pull?.queue)
    await bestEffort(hub, "to show the merge commit", () => reportRace(hub, policy, mergedAs, decision));
  if (task) await bestEffort(hub, "to delete the branch", () => deleteBranch(hub, task.branch));
  return mergedAs;
}

/** Deleting a branch closes the pull requests that go into it. */
async function deleteBranch({ api, at }: Hub, branch: string): Promise<void> {
  const { data: dependants } = await api.rest.pulls.list({ ...at, base: branch, state: "open" });
  if (dependants.length === 0) await dataUnless([404, 422], api.rest.git.deleteRef({ ...at, ref: `heads/${branch}` }));
}

/** GitHub has no way to pin the base, so a push can still land in the moment before the merge. */
async function reportRace({ api, at }: Hub, { tip }: Policy, commit_sha: string, decision: Decision): Promise<void> {
  const [parent] = (await api.rest.git.getCommit({ ...at, commit_sha })).data.parents;
  if (!parent || parent.sha === tip) return;
  const text = `The base moved to ${shortId(parent.sha)} as this was merged, so the two were not tested together.`;
  hold(decision, { state: "fail", text, remedy: "Run the tests on the base branch." });
}

/** What a workflow's token does starts no workflow. */
async function whyTokenCannot(hub: Hub, policy: Policy, { config, pull }: Facts): Promise<string | undefined> {
  if (hub.appId !== undefined) return undefined;
  if (pull?.queue) return "The merge queue would start no checks for an entry that a workflow's token made.";
  const skipped = config.merge.skipPushWorkflows ? [] : await pushWorkflows(hub, policy);
  if (skipped.length === 0) return undefined;
  return `A merge made with a workflow's token would not start ${listSome(skipped)}. To accept that, set merge.skipPushWorkflows in ${CONFIG_PATHS[0]}.`;
}

/** GitHub works it out when first asked, says null meanwhile, and sends no event when it knows. */
async function readMergeability({ api, at }: Hub, pull_number: number) {
  for (let poll = 0; ; poll++) {
    const { data } = await api.rest.pulls.get({ ...at, pull_number });
    if (typeof data.mergeable === "boolean" || data.state !== "open" || poll === POLLS_MS.length) return data;
    await sleep(POLLS_MS[poll]);
  }
}
