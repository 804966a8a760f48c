// Carries Octokit's requests to the fake GitHub and back. Its own way to `fetch` would take half of a history's time.
import { RequestError } from "@octokit/request-error";
import { Octokit } from "@octokit/rest";
import { remembering } from "./shortcuts.ts";

const SETTINGS = ["method", "url", "baseUrl", "headers", "request", "mediaType"];
const NO_BYTES = Buffer.alloc(0);
const octokit = new Octokit();

/** Octokit's routes, paging and GraphQL, with hooks of its own for each process. */
export function createApi(send) {
  let request = send;
  const hook = {
    wrap(_name, wrapper) {
      request = wrapper.bind(null, request);
    },
    before: (name, change) =>
      hook.wrap(name, (next, options) => {
        change(options);
        return next(options);
      }),
  };
  const route = ({ endpoint: { DEFAULTS } }) => {
    const { method, url } = DEFAULTS;
    const call = (named) => request({ method, url, ...named, headers: {} });
    call.endpoint = (named) => ({ method, url: expand(method, url, named).path });
    return call;
  };
  return {
    hook,
    rest: lazily((scope) => lazily((name) => route(octokit.rest[scope][name]))),
    paginate: octokit.paginate,
    graphql: (query, variables) =>
      octokit.graphql(query, { ...variables, request: { hook: (_overHttp, options) => request(options) } }),
  };
}

const lazily = (make) => new Proxy({}, { get: (made, name) => (made[name] ??= make(name)) });

/** Text and the names between it, in turns. */
const partsOf = remembering((template) => template.split(/[{}]/));

function expand(method, template, named) {
  const parts = template.includes("{") ? partsOf(template) : [template];
  const path = parts.reduce((path, part, at) => path + (at % 2 ? encodeURIComponent(named[part]) : part));
  const isOther = (name) => !SETTINGS.includes(name) && !parts.includes(name) && named[name] !== undefined;
  const others = Object.keys(named)
    .filter(isOther)
    .map((name) => [name, named[name]]);
  if (others.length === 0) return { path };
  if (method === "GET") return { path: `${path}?${new URLSearchParams(others)}` };
  return { path, bytes: Buffer.from(JSON.stringify(Object.fromEntries(others))) };
}

export function asIncoming(address, options, token) {
  const { method, url, headers } = options;
  const { path, bytes = NO_BYTES } = expand(method, url, options);
  return {
    method,
    url: new URL(path[0] === "/" ? address + path : path),
    headers: { ...headers, authorization: `token ${token}` },
    bytes,
  };
}

export function asResponse({ method, url }, { status, headers, body }) {
  const isJson = body !== undefined && !(body instanceof Uint8Array);
  const response = {
    url: url.href,
    status,
    headers: isJson ? { "content-type": "application/json", ...headers } : { ...headers },
    data: isJson ? body : body ? new Uint8Array(body).buffer : "",
  };
  if (status < 300) return response;
  const message = body?.errors
    ? `${body.message}: ${body.errors.map((error) => JSON.stringify(error))}`
    : body?.message;
  throw new RequestError(message, status, { response, request: { method, url: url.href, headers: {} } });
}
