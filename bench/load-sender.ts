// Sends webhooks at a steady rate, in a process of its own so that the fake GitHub's work does not delay it.
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { pullWebhook } from "../test/support/webhook.ts";

const { url, github, numbers, perSecond, count } = JSON.parse(process.argv[2]);
const TEXT = "x".repeat(10_000);
// As a TLS proxy would, it keeps its connections open.
const agent = new Agent({ keepAlive: true, maxSockets: 100 });

/** Timed from when it was due, so that a stall counts against each webhook that it delays. */
function send(number, due) {
  const { body, ...options } = pullWebhook(github, number, TEXT);
  return new Promise((resolve) => {
    const end = (status) => resolve({ status, ms: performance.now() - due });
    request(`${url}/api/github/webhooks`, { ...options, agent, signal: AbortSignal.timeout(10_000) }, (reply) =>
      end(reply.resume().statusCode),
    )
      .on("error", () => end(0))
      .end(body);
  });
}

const start = performance.now();
const sent = [];
for (let index = 0; index < count; index++) {
  const due = start + (index * 1000) / perSecond;
  while (performance.now() < due) await sleep(1);
  sent.push(send(numbers[index % numbers.length], due));
}
console.log(JSON.stringify(await Promise.all(sent)));
agent.destroy();
