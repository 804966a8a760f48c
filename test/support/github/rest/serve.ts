import { hash } from "node:crypto";
import { actorOf, actorOfAppJwt, demand } from "../access.ts";
import { OWNER, REPO } from "../hub.ts";
import { notFound, Refusal, refuse } from "../refusal.ts";
import { fillRequired } from "./fill.ts";
import { routes } from "./routes.ts";
import { jsonProblem, operations, urlProblem } from "./schemas.ts";

const REMOVED_BY_VERSION = { "2022-11-28": [], "2026-03-10": ["merge_commit_sha", "assignee"] };
const PART_CHECKS = Object.entries({ params: urlProblem, query: urlProblem, body: jsonProblem });
const PAGING = ["page", "per_page"];

const matchers = Object.keys(routes).map((route) => {
  const pattern = route
    .replace("/{path}", "(?:/|$)(?<path>.*)")
    .replace(/\{(ref|branch|basehead)\}/, "(?<$1>.+)")
    .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
  return { route, pattern: new RegExp(`^${pattern}$`) };
});

/** One pattern for all routes is much quicker than each in turn. */
const ANY_ROUTE = new RegExp(
  matchers.map(({ pattern }) => `${pattern.source.replace(/\(\?<\w+>/g, "(?:")}()`).join("|"),
);
const matcherOf = (line) => matchers[ANY_ROUTE.exec(line)?.indexOf("") - 1];

export async function serveRest(hub, incoming) {
  const line = `${incoming.method} ${incoming.url.href.split("?", 1)[0].replace(hub.apiUrl, "")}`;
  const { route = line, pattern } = matcherOf(line) ?? {};
  const request = { method: incoming.method, route, violate: (what) => hub.violations.push(`${route}: ${what}`) };
  const reply = await orRefusal(async () => {
    if (!pattern) {
      request.violate("unknown route");
      notFound();
    }
    read(request, incoming, line.match(pattern).groups);
    request.token = incoming.headers.authorization?.match(/^(?:token|bearer) (.*)/i)?.[1];
    authorise(hub, request, request.token);
    const override = await intercept(hub, request);
    if (!override) return unlessUnchanged(answer(hub, request, incoming.url), request, incoming.headers);
    if (override.after) await orRefusal(async () => answer(hub, request, incoming.url));
    return { body: { message: "Server Error" }, ...override };
  });
  const logged = { method: request.method, route, status: reply.status, actor: request.actor?.login };
  hub.requests.push(logged);
  hub.tell({ type: "request", ...logged });
  return reply;
}

/** An ETag holds for one token, and covers the body but not the links to other pages. */
function unlessUnchanged(reply, { method, token }, headers) {
  if (method !== "GET" || reply.status !== 200) return reply;
  const json = JSON.stringify(reply.body);
  const etag = `W/"${hash("sha1", token + json)}"`;
  if (headers["if-none-match"] === etag) return { status: 304, headers: { etag } };
  return { ...reply, headers: { ...reply.headers, etag } };
}

async function orRefusal(respond) {
  try {
    return await respond();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { status: error.status, body: { message: error.message, ...error.details, status: String(error.status) } };
  }
}

function read(request, { url, headers, bytes }, captured = {}) {
  const { route, violate } = request;
  const reject = (status, problem) => {
    violate(problem);
    refuse(status, `Invalid request. ${problem}`);
  };
  request.version = headers["x-github-api-version"];
  if (!request.version) violate("no X-GitHub-Api-Version header");
  else if (!REMOVED_BY_VERSION[request.version]) reject(400, `unknown API version ${request.version}`);
  if (/\.(raw|html|text|full|object|diff|patch|sha)\b/.test(headers.accept)) {
    violate(`the fake does not implement the media type ${headers.accept}`);
  }

  request.query = url.search ? Object.fromEntries(url.searchParams) : {};
  try {
    request.params = {};
    for (const key in captured) request.params[key] = decodeURIComponent(captured[key]);
    request.body = bytes.length > 0 ? JSON.parse(bytes.toString()) : {};
  } catch (error) {
    reject(400, error.message);
  }
  const operation = operations[route];
  if (!operation) throw new Error(`${route} is not in openapi.schema.json. Run extract-openapi.ts.`);
  for (const [part, findProblem] of PART_CHECKS) {
    const problem = findProblem(operation[part], request[part]);
    if (problem) reject(422, `${part} ${problem}`);
  }
  for (const name of Object.keys(request.query)) {
    if (![...PAGING, ...(routes[route].filters ?? [])].includes(name)) violate(`the fake does not implement ?${name}`);
  }
}

function authorise(hub, request, token) {
  const { needs } = routes[request.route];
  request.actor = needs === "jwt" ? actorOfAppJwt(token) : actorOf(hub, token);
  const { owner = OWNER, repo = REPO } = request.params;
  if (owner !== OWNER || repo !== REPO) notFound();
  if (needs !== "jwt") demand(request.actor, typeof needs === "function" ? needs(hub, request) : needs);
}

async function intercept(hub, { method, route, params, query, body, actor, token }) {
  const index = hub.interceptors.findIndex((interceptor) => interceptor.route === route);
  if (index < 0) return undefined;
  const [{ handle }] = hub.interceptors.splice(index, 1);
  const override = await handle({ method, route, params, query, body, token, actor: actor.login });
  return override?.status ? override : undefined;
}

function answer(hub, request, url) {
  const { handle, pages } = routes[request.route];
  const { replies, query } = operations[request.route];
  const reply = { status: Number(Object.keys(replies)[0]), headers: {} };
  let body = handle(hub, { ...request, reply });
  if (pages) body = { ...body, [pages]: paginate(body[pages], url, reply) };
  else if (query.properties.page && Array.isArray(body)) body = paginate(body, url, reply);

  const schema = replies[reply.status];
  if (!schema) return reply;
  if (hub.skipsReplySchemas) return { ...reply, body };
  body = fillRequired(schema, body);
  const problem = jsonProblem(schema, body);
  if (problem) request.violate(`the fake's own reply ${problem}`);
  const removed = REMOVED_BY_VERSION[request.version] ?? [];
  return {
    ...reply,
    body: JSON.parse(JSON.stringify(body, (key, kept) => (removed.includes(key) ? undefined : kept))),
  };
}

function paginate(items, url, reply) {
  const size = Math.min(Number(url.searchParams.get("per_page")) || 30, 100);
  const page = Number(url.searchParams.get("page")) || 1;
  const last = Math.ceil(items.length / size);
  const targets = { ...(page < last && { next: page + 1, last }), ...(page > 1 && { prev: page - 1, first: 1 }) };
  const links = Object.entries(targets).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set("page", number);
    return `<${target}>; rel="${relation}"`;
  });
  if (links.length > 0) reply.headers.link = links.join(", ");
  return items.slice((page - 1) * size, page * size);
}
