// A simulated process: a real Octokit whose requests take virtual time, and meet the history's faults.
import { pinApiVersion } from "../../src/github/hub.ts";
import { RateLimit } from "../../src/github/rate-limit.ts";
import { Replies } from "../../src/github/replies.ts";
import { APP, issueToken } from "../support/github/access.ts";
import { OWNER, REPO } from "../support/github/hub.ts";
import { serve } from "../support/github/server.ts";
import { clock, later, SECOND } from "./clock.ts";
import { asIncoming, asResponse, createApi } from "./wire.ts";

/** GitHub has no conditional post, so a replica that freezes for longer than its lease can double one. */
const STALL = 25 * SECOND;
const FAILED = { status: 502, body: { message: "Bad Gateway" } };
const LIMITED = { status: 403, headers: { "retry-after": "60" }, body: { message: "API rate limit exceeded" } };

/** `onDeath` is called when a fault kills it. */
export function startProcess(world, name, actor, onDeath) {
  const token = issueToken(world.hub, actor);
  const owner = {
    name,
    isDead: false,
    die() {
      owner.isDead = true;
      onDeath();
    },
    /** One exchange with GitHub. `act` is what happens there. */
    send: (label, act) => new Promise((resolve) => exchange(world, owner, label, act, resolve)),
  };
  const api = createApi((options) => send(world, owner, token, options));
  pinApiVersion(api);
  owner.world = world;
  owner.hub = {
    api: new Replies().reuseIn(new RateLimit({ onLimit() {} }).govern(api, { rereads: /^(app|control)/.test(name) })),
    at: { owner: OWNER, repo: REPO },
    token: async () => token,
    login: actor.login,
    appId: actor.app === APP ? APP.id : undefined,
    log: (line) => world.trace(`${name}: ${line}`),
  };
  return owner;
}

async function send(world, owner, token, options) {
  const incoming = asIncoming(world.hub.apiUrl, options, token);
  const isQuery = options.query?.startsWith("query");
  const label = `${isQuery ? "GET" : options.method} ${incoming.url.pathname.replace(`/repos/${OWNER}/${REPO}`, "")}`;
  const reply = await owner.send(label, () => serve(world.hub, incoming));
  const { location } = reply.headers ?? {};
  return asResponse(incoming, location ? await serve(world.hub, { url: new URL(location) }) : reply);
}

function exchange(world, owner, label, act, resolve) {
  const isWrite = !label.startsWith("GET");
  world.count("requests");
  const arrive = async (fault = world.takeFault(isWrite ? "write" : "read")) => {
    if (fault) world.trace(`${owner.name}: FAULT at ${label}: ${fault}`);
    if (fault === "crash before") return owner.die();
    if (fault === "stall") return later(STALL, () => arrive(null), { owner, label });
    if (fault === "fail before") return resolve(FAILED);
    if (fault === "rate limit") return resolve(LIMITED);
    const reply = await act().catch((error) => world.hub.crashes.push(error) && FAILED);
    world.trace(`${owner.name}: ${label} ${reply.status}`, isWrite ? 1 : 2);
    if (fault === "crash after") return owner.die();
    resolve(fault === "fail after" ? FAILED : reply);
  };
  later(20 + world.random(200), arrive, { owner: clock.owner ?? owner, label });
}
