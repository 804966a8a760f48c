import type { Wake } from "../github/attention.ts";
import { changedSince, LOOK_BACK_MS } from "../github/changed.ts";
import { type Api, type Hub, PAGE } from "../github/hub.ts";

interface Surroundings {
  appApi: Api;
  client(installation: number): Promise<Api>;
  wake(installation: number, at: Hub["at"], what: Wake): void;
  onFailure(error: unknown): void;
  stopping: AbortSignal;
}

export const nameOf = ({ owner, repo }: Hub["at"]) => `${owner}/${repo}`;

/** GitHub never resends a webhook, and a day's budget ends with no event at all. */
export class Sweeper {
  readonly #app: Surroundings;
  readonly #sweptAt = new Map<string, number>();
  /** By installation, and 0 for the list of them. One that waits out a rate limit holds up no other. */
  readonly #running = new Map<number, Promise<void>>();

  constructor(app: Surroundings) {
    this.#app = app;
  }

  get size(): number {
    return this.#running.size;
  }

  sweep(): void {
    this.#start(0, async () => {
      const api = this.#app.appApi;
      for (const { id, created_at, suspended_at } of await api.paginate(api.rest.apps.listInstallations, PAGE)) {
        // Installing the App must not pay for a review of every old pull request.
        const earliest = Math.max(Date.parse(created_at), Date.now() - LOOK_BACK_MS);
        if (!suspended_at) this.#start(id, () => this.#sweepInstallation(id, earliest));
      }
    });
  }

  /** After a failure, so that the next sweep finds the same subjects again. */
  forget(at: Hub["at"]): void {
    this.#sweptAt.delete(nameOf(at));
  }

  async finish(): Promise<void> {
    await Promise.all(this.#running.values());
  }

  #start(id: number, work: () => Promise<void>): void {
    if (this.#running.has(id) || this.#app.stopping.aborted) return;
    const done = work().catch(this.#app.onFailure);
    this.#running.set(
      id,
      done.finally(() => this.#running.delete(id)),
    );
  }

  async #sweepInstallation(id: number, earliest: number): Promise<void> {
    const api = await this.#app.client(id);
    for (const { owner, name, archived } of await api.paginate(api.rest.apps.listReposAccessibleToInstallation, PAGE)) {
      if (archived || this.#app.stopping.aborted) continue;
      const at = { owner: owner.login, repo: name };
      const since = this.#sweptAt.get(nameOf(at)) ?? earliest;
      this.#sweptAt.set(nameOf(at), Date.now());
      const numbers = await changedSince({ api, at }, since).catch((error) => {
        this.forget(at);
        this.#app.onFailure(error);
        return [];
      });
      this.#app.wake(id, at, { numbers, also: "all" });
    }
  }
}
