// A company's network on loopback: TLS hosts under a private certificate, and a proxy that reaches only those.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { tempDir } from "./repo.ts";

const CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";

export async function startNetwork() {
  const dir = tempDir();
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(dir, name));
  await execa("openssl", [...CERTIFICATE.split(" "), "-keyout", key, "-out", cert]);
  const hosts = new Map();
  const fromProxy = new Set();
  const refused = [];

  const proxy = createServer().on("connect", ({ url }, socket) => {
    if (!hosts.has(url)) {
      refused.push(url);
      return socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
    }
    const onward = connect(hosts.get(url), "127.0.0.1", () => {
      fromProxy.add(onward.localPort);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
    });
    pipeline(socket, onward, socket, () => {});
  });

  return {
    refused,
    env: { HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}`, NODE_EXTRA_CA_CERTS: cert, GIT_SSL_CAINFO: cert },
    /** Puts TLS before a server of the test's. `ways` says how connections came. */
    async host(port) {
      const ways = new Set();
      const front = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
        ways.add(fromProxy.delete(socket.remotePort) ? "proxy" : "direct");
        pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
      });
      const name = `127.0.0.1:${await listen(front)}`;
      hosts.set(name, front.address().port);
      return { name, url: `https://${name}`, ways };
    },
  };
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}
