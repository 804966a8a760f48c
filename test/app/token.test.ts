import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../src/app/server.ts";
import { freePort } from "../support/install.ts";
import { sandboxed } from "../support/sandbox.ts";
import { startWorld } from "../support/world.ts";

// Probot writes straight to stdout, and would log each poll of its health.
vi.mock("probot", async (original) => {
  const probot = await original();
  class Server extends probot.Server {
    constructor(options) {
      super({ ...options, loggingOptions: { autoLogging: false } });
    }
  }
  return { ...probot, Server };
});

/** In this process, so that it shares the fake GitHub's clock. */
async function start(github) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const { id: appId, privateKey, webhookSecret: secret } = github.app;
  github.installApp(`${url}/api/github/webhooks`);
  const stop = await serve({
    appId,
    privateKey,
    secret,
    baseUrl: github.url,
    host: "127.0.0.1",
    port,
  });
  return { stop, errors: () => [], isBusy: async () => (await (await fetch(`${url}/health`)).json()).busy > 0 };
}

test.skipIf(!sandboxed)("a build that outlasts the App's token is still pushed", async () => {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const world = await startWorld({ start });
  const { builder } = world.model.script;
  world.model.script.builder = (request) => {
    if (request.turn === 0) vi.setSystemTime(Date.now() + 70 * 60_000);
    return builder(request);
  };
  await world.labelIssue();

  const { requests } = world.github;
  expect(world.summary()).toContain("Tests passed");
  expect(requests.filter(({ route }) => route.endsWith("/access_tokens"))).toHaveLength(2);
  expect(requests.filter(({ status }) => status === 401)).toEqual([]);
});
