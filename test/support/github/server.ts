import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { isGitRequest, serveGit } from "./git-http.ts";
import { serveGraphql } from "./graphql.ts";
import { DOWNLOAD_PATH, serveDownload } from "./rest/actions.ts";
import { serveRest } from "./rest/serve.ts";

export async function startServer(hub) {
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const incoming = { method: request.method, url: new URL(hub.url + request.url), headers: request.headers, bytes };
    const { status, headers, body } = await serve(hub, incoming).catch((error) => {
      hub.crashes.push(error);
      return { status: 500, body: { message: `The fake GitHub crashed: ${error.stack}` } };
    });
    const isJson = body !== undefined && !(body instanceof Uint8Array);
    response.writeHead(status, { ...(isJson && { "content-type": "application/json; charset=utf-8" }), ...headers });
    response.end(isJson ? JSON.stringify(body) : body);
  });
  // On a busy machine, closing idle connections races with clients that reuse them.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  hub.url = `http://127.0.0.1:${server.address().port}`;
  return server;
}

async function serve(hub, incoming) {
  if (isGitRequest(incoming.url)) return serveGit(hub, incoming);
  if (incoming.url.pathname.startsWith(DOWNLOAD_PATH)) return serveDownload(hub, incoming.url);
  if (incoming.url.pathname === "/graphql") return serveGraphql(hub, incoming);
  return serveRest(hub, incoming);
}
