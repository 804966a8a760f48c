import { type Cost, lesser, phaseCap } from "../core/cost.ts";
import { decide } from "../core/decide.ts";
import type { Job } from "../core/job.ts";
import type { Hub } from "./hub.ts";
import type { Ticket } from "./names.ts";
import type { Policy } from "./policy.ts";
import { takeSnapshot } from "./snapshot.ts";

export interface Assignment {
  job: Job;
  cap: Cost;
  policy: Policy;
}

/** A worker trusts nothing in its dispatch: it decides afresh, and finds no job if the key is stale or done. */
export async function findAssignment(hub: Hub, { phase, subject, key }: Ticket): Promise<Assignment | undefined> {
  const { facts, policy } = await takeSnapshot(hub, subject);
  const job = facts && decide(facts).running.find((running) => running.key === key && running.phase === phase);
  const reserved = facts?.attempts.find((attempt) => attempt.key === key);
  if (!job || !reserved) return undefined;
  return { job, policy, cap: lesser(reserved.cost, phaseCap(policy.config, phase)) };
}
