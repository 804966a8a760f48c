import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import path from "node:path";
import { shellQuote } from "../../core/text.ts";
import { withTempDir } from "../cleanup.ts";

/** Runs in the sandbox: listens on each port, and then runs the script. */
const INNER_END = `
const [folder, script, ...ports] = process.argv.slice(1);
const listen = (port) => new Promise((ready) => net.createServer({ allowHalfOpen: true }, (near) => {
  const far = net.connect({ path: folder + "/" + port, allowHalfOpen: true });
  near.on("error", () => far.destroy()).pipe(far).on("error", () => near.destroy()).pipe(near);
}).listen(Number(port), "127.0.0.1", ready));
Promise.all(ports.map(listen)).then(() =>
  child_process.spawn("/bin/sh", ["-c", script], { stdio: "inherit" }).on("exit", (code) => process.exit(code ?? 1)));`;

/**
 * A Linux sandbox has a loopback of its own, so each port that it may reach is carried in over a Unix socket.
 * `use` gets the script to run there, and the folders that it must be able to read.
 */
export function withRelay<T>(ports: number[], script: string, use: (script: string, sockets: string[]) => Promise<T>) {
  if (ports.length === 0) return use(script, []);
  return withTempDir(async (folder) => {
    const open = new Set<Socket>();
    const servers = ports.map((port) =>
      createServer({ allowHalfOpen: true }, (near) => {
        const far = connect({ port, host: "localhost", allowHalfOpen: true });
        for (const [from, to] of [
          [near, far],
          [far, near],
        ] as const) {
          open.add(from.on("close", () => open.delete(from)));
          from.on("error", () => to.destroy()).pipe(to);
        }
      }).listen(path.join(folder, String(port))),
    );
    try {
      await Promise.all(servers.map((server) => once(server, "listening")));
      const argv = [process.execPath, "-e", INNER_END, folder, script, ...ports.map(String)];
      return await use(`exec ${argv.map(shellQuote).join(" ")}`, [folder]);
    } finally {
      for (const server of servers) server.close();
      for (const socket of open) socket.destroy();
    }
  });
}
