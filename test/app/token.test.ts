import { expect, onTestFinished, test, vi } from "vitest";
import { createLog } from "../../src/app/log.ts";
import { signIn } from "../../src/app/probot.ts";
import { serve } from "../../src/app/server.ts";
import { startGitHub } from "../support/github/index.ts";
import { freePort } from "../support/install.ts";
import { sandboxed } from "../support/sandbox.ts";
import { startWorld } from "../support/world.ts";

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
    log: createLog({ LOG_LEVEL: "silent" }),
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

test("a token for git is asked of the App's own host, even when none is cached", async () => {
  const github = await startGitHub();
  onTestFinished(github.close);
  github.installApp();
  const realFetch = fetch;
  vi.stubGlobal("fetch", (url, options) =>
    url.startsWith(`${github.url}/`) ? realFetch(url, options) : Promise.reject(new Error(`Not our host: ${url}`)),
  );
  onTestFinished(() => vi.unstubAllGlobals());
  const { id: appId, privateKey, webhookSecret: secret, installationId } = github.app;
  const { probot } = await signIn(
    { appId, privateKey, secret, baseUrl: github.url },
    createLog({ LOG_LEVEL: "silent" }),
  );
  const { token } = await (await probot.auth(installationId)).auth({ type: "installation" });
  expect([token, github.violations]).toEqual([expect.stringMatching(/^ghs_/), []]);
});
