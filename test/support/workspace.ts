// Workspaces on throwaway repositories, and servers for them to reach or fail to reach.
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished, vi } from "vitest";
import { configSchema } from "../../src/core/config.ts";
import { withWorkspace } from "../../src/repo/workspace.ts";
import { tempDir } from "./repo.ts";

export function inWorkspace(repo, { head = repo.base, order = {}, ...settings }, use = async () => {}) {
  const config = configSchema.parse(settings);
  return withWorkspace(
    { repo: { dir: repo.dir }, base: repo.base, head, config, sandbox: true, log() {}, ...order },
    use,
  );
}

/** Until the test ends. The home folder is a new one, so a developer's own registry settings play no part. */
export function setEnv(variables = {}) {
  for (const [name, value] of Object.entries({ HOME: tempDir(), ...variables })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return process.env.HOME;
}

export async function serve(handle = (_request, response) => response.end("reached")) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

/** A command that exits 0 only if it gets an answer. */
export const reach = (port) => `node -e 'http.get("http://127.0.0.1:${port}", (reply) => reply.pipe(process.stdout))'`;
