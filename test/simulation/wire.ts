// Carries Octokit's requests to the fake GitHub and back. Its own way to `fetch` would take a third of a history's time.
import { RequestError } from "@octokit/request-error";

const NO_BYTES = Buffer.alloc(0);

export function asIncoming({ method, baseUrl, url, headers, request: _settings, mediaType: _format, ...named }, token) {
  const path = url.replace(/\{(\w+)\}/g, (_, name) => {
    const value = encodeURIComponent(named[name]);
    named[name] = undefined;
    return value;
  });
  const others = Object.entries(named).filter(([, value]) => value !== undefined);
  const query = method === "GET" && others.length > 0 ? `?${new URLSearchParams(others)}` : "";
  return {
    method,
    url: new URL((path.startsWith("/") ? baseUrl : "") + path + query),
    headers: { ...headers, authorization: `token ${token}` },
    bytes: method === "GET" || others.length === 0 ? NO_BYTES : Buffer.from(JSON.stringify(named)),
  };
}

export function asResponse({ method, url }, { status, headers, body, json }) {
  const isJson = body !== undefined && !(body instanceof Uint8Array);
  const response = {
    url: url.href,
    status,
    headers: isJson ? { "content-type": "application/json", ...headers } : { ...headers },
    data: isJson ? JSON.parse(json ?? JSON.stringify(body)) : body ? new Uint8Array(body).buffer : "",
  };
  if (status < 300) return response;
  const message = body?.errors
    ? `${body.message}: ${body.errors.map((error) => JSON.stringify(error))}`
    : body?.message;
  throw new RequestError(message, status, { response, request: { method, url: url.href, headers: {} } });
}
