import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { explainAs } from "../core/errors.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";

type Route = (request: IncomingMessage, response: ServerResponse) => unknown;

export async function listen(
  { host, port }: { host: string; port: number },
  routes: Record<string, Route>,
  onError: (error: unknown) => void,
): Promise<Server> {
  const server = createServer(async (request, response) => {
    // A connection that is kept alive would otherwise bring in work for ever.
    if (!server.listening) return void response.writeHead(503, { connection: "close" }).end();
    const [path = ""] = (request.url ?? "").split("?");
    const route = path.startsWith("/") ? routes[path] : undefined;
    try {
      await (route ? route(request, response) : response.writeHead(404).end());
    } catch (error) {
      onError(error);
      if (!response.headersSent) response.writeHead(500);
      response.end();
    }
  });
  await once(server.listen(port, host), "listening").catch(explainAs(`Port ${port} of ${host} cannot be used`));
  return server;
}
