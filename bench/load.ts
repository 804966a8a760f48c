// One App process under a flood of signed webhooks on loopback, reconciling against the fake GitHub meanwhile.
import { availableParallelism, loadavg } from "node:os";
import path from "node:path";
import { execaNode } from "execa";
import { install } from "../test/support/install.ts";
import { SOUND } from "../test/support/till.ts";

const PER_SECOND = 1000;
const SECONDS = 30;
const RECONCILIATIONS = "pullproof_reconciliation_seconds_count";

const { github, app, settle, close } = await install({ way: "app", modelEnv: {} });

async function send(numbers, count) {
  const { owner, repo, app: identity } = github;
  const { installationId, webhookSecret } = identity;
  const order = { url: app.url, github: { owner, repo, app: { installationId, webhookSecret } }, numbers, count };
  const before = await app.metric(RECONCILIATIONS);
  const { stdout } = await execaNode(path.join(import.meta.dirname, "load-sender.ts"), [
    JSON.stringify({ ...order, perSecond: PER_SECOND }),
  ]);
  await settle();
  return { replies: JSON.parse(stdout), reconciliations: (await app.metric(RECONCILIATIONS)) - before };
}

try {
  const numbers = [];
  for (const branch of ["one", "two", "three"]) {
    await github.as("outsider").push(branch, SOUND);
    numbers.push(await github.as("outsider").openPull({ branch, fork: true }));
  }
  await settle();
  const burst = await send(numbers.slice(0, 1), 100);

  const memory = [];
  const sample = async () => memory.push(Math.round((await app.metric("process_resident_memory_bytes")) / 2 ** 20));
  await sample();
  const cpuBefore = await app.metric("process_cpu_seconds_total");
  const sampler = setInterval(sample, 5000).unref();
  const { replies, reconciliations } = await send(numbers, PER_SECOND * SECONDS);
  clearInterval(sampler);
  const cpu = (await app.metric("process_cpu_seconds_total")) - cpuBefore;

  const times = replies.map(({ ms }) => ms).sort((a, b) => a - b);
  const percentile = (share) => times[Math.ceil(times.length * share) - 1];
  const answered = replies.filter(({ status }) => status === 200).length;
  console.log(`Node ${process.version}, ${availableParallelism()} cores, load average ${loadavg()[0].toFixed(1)}
Answered 200: ${answered} of ${replies.length}, in ${reconciliations} reconciliations
p50 ${percentile(0.5).toFixed(1)} ms, p99 ${percentile(0.99).toFixed(1)} ms, slowest ${percentile(1).toFixed(1)} ms
The App's processor time: ${cpu.toFixed(1)} s
Resident memory every 5 s, in MB: ${memory.join(", ")}
A burst of 100 events on one pull request: ${burst.reconciliations} reconciliations
Errors logged: ${app.errors().length}`);
  const isMet = answered === replies.length && percentile(0.99) < 50 && burst.reconciliations <= 3;
  process.exitCode = isMet && app.errors().length === 0 ? 0 : 1;
} finally {
  await close();
}
