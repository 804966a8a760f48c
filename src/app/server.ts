import { once, setMaxListeners } from "node:events";
import type { Logger } from "pino";
import { messageOf } from "../core/errors.ts";
import { writers } from "../github/people.ts";
import { EVENTS, wakeFor } from "./events.ts";
import { listen, WEBHOOK_PATH } from "./http.ts";
import { createMetrics } from "./metrics.ts";
import { type Credentials, signIn } from "./probot.ts";
import { Ration } from "./ration.ts";
import { createReconciler } from "./reconciler.ts";
import { nameOf, Sweeper } from "./sweep.ts";

const SWEEP_MS = 15 * 60_000;

interface AppSettings extends Credentials {
  host: string;
  port: number;
  log: Logger;
}

/** Starts the App, and returns a function that stops it once the work in hand is done. */
export async function serve({ host, port, log, ...credentials }: AppSettings): Promise<() => Promise<void>> {
  const { probot, login } = await signIn(credentials, log);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const busy = (): number => reconciler.size() + sweeper.size + ration.size;
  const metrics = createMetrics(busy);
  const shared = { probot, login, appId: credentials.appId, log, metrics, stopping: stopping.signal };
  const reconciler = await createReconciler({ ...shared, onFailure: (at) => sweeper.forget(at) });
  const sweeper: Sweeper = new Sweeper({ ...reconciler, onFailure: onSweepFailure, stopping: stopping.signal });
  const ration = new Ration();

  function onSweepFailure(error: unknown): void {
    metrics.sweepFailures.inc();
    log.error(`The sweep failed: ${messageOf(error)}`);
  }

  // The handler returns at once, so the webhook is answered before any work starts.
  probot.on([...EVENTS], (context) => {
    metrics.webhooks.inc({ event: context.name });
    const what = wakeFor(context.payload, login);
    const installation = "installation" in context.payload ? context.payload.installation?.id : undefined;
    if (!what || !installation) return;
    const at = context.repo();
    const go = () => reconciler.wake(installation, at, what);
    const { sender } = context.payload;
    if (what.also || sender?.type !== "User") return go();
    ration.admit(
      `${nameOf(at)} ${sender.login}`,
      async () => writers({ api: await reconciler.client(installation), at })(sender),
      go,
    );
  });

  const { registry } = metrics;
  const server = await listen(
    { host, port },
    {
      [WEBHOOK_PATH]: await probot.getNodeMiddleware({ path: WEBHOOK_PATH }),
      "/health": (_request, response) =>
        response.setHeader("content-type", "application/json").end(JSON.stringify({ busy: busy() })),
      "/metrics": async (_request, response) =>
        response.setHeader("content-type", registry.contentType).end(await registry.metrics()),
    },
    (error) => log.error(messageOf(error)),
  );
  log.info(`Listening on ${host}:${port} as ${login}`);
  // Only now, so that no event falls between the sweep and the first webhook.
  sweeper.sweep();
  const timer = setInterval(() => {
    ration.renew();
    sweeper.sweep();
  }, SWEEP_MS);

  return async () => {
    if (stopping.signal.aborted) return;
    log.info("Stopping once the work in hand is done");
    stopping.abort();
    clearInterval(timer);
    await once(server.close(), "close");
    await sweeper.finish();
    await reconciler.finish();
    log.info("Stopped");
  };
}
