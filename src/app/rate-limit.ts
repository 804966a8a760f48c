import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Api } from "../github/hub.ts";

const MAX_TRIES = 5;
/** Each makes up to about ten requests at once, and GitHub allows 100. */
const MAX_REPOSITORIES = 8;
const MERGE_ROUTE = /\/pulls\/[^/]+\/merge$/;

interface Reply {
  status: number;
  headers: Record<string, string | number | undefined>;
  data?: { message?: string; errors?: { type?: string }[] };
}

/** One installation's allowance. When GitHub limits a request, all of that installation's requests wait. */
export class RateLimit {
  /** Runs the work on one repository when its turn comes. */
  readonly inTurn = pLimit(MAX_REPOSITORIES);
  #until = 0;
  readonly #stopping: AbortSignal;
  readonly #onLimit: (seconds: number) => void;

  constructor(stopping: AbortSignal, onLimit: (seconds: number) => void) {
    this.#stopping = stopping;
    this.#onLimit = onLimit;
  }

  /** A limited request did nothing, so it is safe to send again. */
  govern<Client extends Pick<Api, "hook">>(api: Client): Client {
    let hasWaited = false;
    api.hook.wrap("request", async (request, options) => {
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        if (await this.#pause()) hasWaited = true;
        // Consent may have been withdrawn during the wait. After a conflict, the controller reads everything again.
        if (hasWaited && MERGE_ROUTE.test(options.url)) {
          hasWaited = false;
          throw Object.assign(new Error("The facts are older than a wait for the rate limit."), { status: 409 });
        }
        const [outcome] = await Promise.allSettled([request(options)]);
        const seconds = secondsToWait(outcome.status === "fulfilled" ? outcome.value : outcome.reason?.response, tries);
        if (seconds === undefined) {
          if (outcome.status === "rejected") throw outcome.reason;
          return outcome.value;
        }
        this.#until = Math.max(this.#until, Date.now() + seconds * 1000);
        this.#onLimit(seconds);
      }
      // It has no status, so that no caller takes it for a missing permission.
      throw new Error(`GitHub's rate limit still held after ${MAX_TRIES} tries.`);
    });
    return api;
  }

  async #pause(): Promise<boolean> {
    const isLimited = Date.now() < this.#until;
    while (Date.now() < this.#until) await sleep(this.#until - Date.now(), undefined, { signal: this.#stopping });
    return isLimited;
  }
}

function secondsToWait(reply: Reply | undefined, tries: number): number | undefined {
  if (!reply) return undefined;
  const { status, headers, data } = reply;
  const isGraphqlLimit = Array.isArray(data?.errors) && data.errors.some((error) => error?.type === "RATE_LIMITED");
  if (status !== 403 && status !== 429 && !isGraphqlLimit) return undefined;
  const retryAfter = Number(headers["retry-after"]);
  if (retryAfter >= 0) return Math.max(retryAfter, 1);
  const untilReset = Number(headers["x-ratelimit-reset"]) - Date.now() / 1000;
  // A reset that seems past means that the clocks differ.
  if (headers["x-ratelimit-remaining"] === "0" && untilReset > 0) return Math.ceil(untilReset) + 1;
  return status !== 403 || /rate limit/i.test(data?.message ?? "") ? 60 * 2 ** tries : undefined;
}
