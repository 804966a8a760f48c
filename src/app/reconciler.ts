import pLimit, { type LimitFunction } from "p-limit";
import type { Logger } from "pino";
import type { Probot } from "probot";
import { remembered } from "../core/collections.ts";
import { messageOf } from "../core/errors.ts";
import type { Wake } from "../github/attention.ts";
import { control } from "../github/controller.ts";
import type { Hub } from "../github/hub.ts";
import { limitNotice, RateLimit } from "../github/rate-limit.ts";
import { Replies } from "../github/replies.ts";
import type { Metrics } from "./metrics.ts";
import { WakeQueue } from "./queue.ts";
import { nameOf } from "./sweep.ts";

/** At a time, for one installation. Each makes up to about ten requests at once, and GitHub allows 100. */
const MAX_REPOSITORIES = 8;

interface Surroundings extends Pick<Hub, "login" | "appId"> {
  probot: Probot;
  log: Logger;
  metrics: Metrics;
  stopping: AbortSignal;
  onFailure(at: Hub["at"]): void;
}

/** Runs the controller for each repository that is woken, within its installation's limits. */
export async function createReconciler({ probot, login, appId, log, metrics, stopping, onFailure }: Surroundings) {
  const limits = new Map<number | undefined, { rate: RateLimit; inTurn: LimitFunction }>();
  const postponed = new Map<string, NodeJS.Timeout>();
  const replies = new Replies();
  const queue = new WakeQueue();

  function limitOf(installation?: number) {
    const onLimit = (seconds: number) => {
      metrics.rateLimits.inc();
      log.child({ installation }).warn(limitNotice(seconds));
    };
    return remembered(limits, installation, () => ({
      rate: new RateLimit({ stopping, onLimit }),
      inTurn: pLimit(MAX_REPOSITORIES),
    }));
  }

  async function client(installation: number) {
    return replies.reuseIn(limitOf(installation).rate.govern(await probot.auth(installation), { rereads: true }));
  }

  function postpone(installation: number, at: Hub["at"], number: number, delayMs: number): void {
    const name = `${nameOf(at)}#${number}`;
    clearTimeout(postponed.get(name));
    const resume = () => {
      postponed.delete(name);
      wake(installation, at, { numbers: [number] });
    };
    if (!stopping.aborted) postponed.set(name, setTimeout(resume, delayMs));
  }

  function wake(installation: number, at: Hub["at"], what: Wake): void {
    queue.add(nameOf(at), what, async (folded) => {
      const here = log.child({ installation, repository: nameOf(at) });
      const end = metrics.reconciliations.startTimer();
      try {
        const api = await client(installation);
        const token = async () => ((await api.auth({ type: "installation" })) as { token: string }).token;
        const hub: Hub = { api, at, token, login, appId, log: (line) => here.info(line) };
        hub.later = (number, delayMs) => postpone(installation, at, number, delayMs);
        await limitOf(installation).inTurn(() => control(hub, folded));
        end({ outcome: "done" });
      } catch (error) {
        end({ outcome: "failed" });
        onFailure(at);
        here.error(messageOf(error));
      }
    });
  }

  // The next start's sweep finds them.
  stopping.addEventListener("abort", () => {
    for (const waiting of postponed.values()) clearTimeout(waiting);
  });

  return {
    appApi: limitOf().rate.govern(await probot.auth()),
    client,
    wake,
    size: () => queue.size + postponed.size,
    finish: () => queue.finish(),
  };
}
