// A worker finds its job as the real one does, and then writes the record that the code's traits call for.
import { zipSync } from "fflate";
import { FREE, NO_SPEND } from "../../src/core/cost.ts";
import { passed, RECORD_FORMAT } from "../../src/core/record.ts";
import { findAssignment } from "../../src/github/assignment.ts";
import { rereadAfterFaults } from "../../src/github/hub.ts";
import { artifactName, BUNDLE_FILE, RECORD_FILE, SPEND_FILE } from "../../src/github/names.ts";
import { timestamp } from "../support/github/hub.ts";
import { commitFiles } from "../support/github/people.ts";
import { SECOND, setTimeout as sleep } from "./clock.ts";
import { fileOf, filesWith, inspect, SHARED } from "./code.ts";

/** Returns the job's conclusion. */
export async function work(world, run, hub) {
  if (run.attempt > 1) return "failure";
  const ticket = run.event.payload.client_payload;
  const upload = (contents) => {
    if (world.hub.artifacts.some((artifact) => artifact.run === run)) return;
    const files = Object.fromEntries(contents.map(([name, value]) => [name, Buffer.from(JSON.stringify(value))]));
    const artifact = { name: artifactName(ticket), run, files, zip: zipSync(files, { level: 0 }) };
    world.hub.artifacts.push({ ...artifact, id: world.hub.nextId(), createdAt: timestamp() });
  };
  let usd = 0;
  // The workflow's last step uploads the spend even when the job is cancelled.
  const reportSpend = () => upload([[SPEND_FILE, { ...FREE, usd }]]);
  run.cancellation.signal.addEventListener("abort", reportSpend);
  const assignment = await rereadAfterFaults(() => findAssignment(hub, ticket, run.id)).catch((error) => {
    reportSpend();
    throw error;
  });
  if (!assignment) {
    world.count("stale jobs");
    reportSpend();
    return "success";
  }

  const { job, cap } = assignment;
  const { phase, key, base, head } = job;
  const fate = world.takeFault("job");
  // A model may spend anything up to its cap, and the whole of it is the hardest case.
  usd = Math.min(cap.usd, world.random(2) ? 4 : 0.5);
  const about = {
    subject: ticket.subject,
    phase,
    key,
    base,
    head,
    depth: job.depth,
    floor: job.floor,
    mends: whatItMends(job),
  };
  world.note({ kind: "job", ...about, usd, reservedAt: run.createdAt, hasErrand: !!(job.requests || job.feedback) });
  await sleep((10 + world.random(110)) * SECOND);
  run.cancellation.signal.removeEventListener("abort", reportSpend);
  if (fate === "die") return "failure";

  const outcome = phases[phase](world, job, ticket.subject, fate);
  const ending = fate === "give up" ? { status: "failed", error: "The model failed.", ...UNFINISHED[phase] } : {};
  const record = {
    ...{ format: RECORD_FORMAT, phase, key, base, head, status: "complete", error: null, durationMs: 1 },
    ...{ spend: { ...NO_SPEND, usd }, ...outcome, ...ending },
  };
  upload([
    [RECORD_FILE, record],
    [BUNDLE_FILE, ""],
  ]);
  world.note({ kind: "record", ...about, record });
  return passed(record) ? "success" : "failure";
}

/** Two builds of one head are different work if they merge another base, or have other faults or requests before them. */
function whatItMends({ phase, mergeWith, failures, findings, requests }) {
  if (phase !== "build") return undefined;
  return [
    mergeWith,
    ...failures.map(({ command }) => command),
    ...findings.map(({ id }) => id),
    requests?.length,
  ].join();
}

const riskOf = (isHigh) => ({ tier: isHigh ? "high" : "low", reasons: [] });
const UNFINISHED = { plan: { plan: null }, review: { status: "partial" } };

const phases = {
  plan(_world, { task }) {
    const lists = { requirements: [], criteria: [], tasks: [], risks: [], questions: [] };
    return { task, plan: { title: task.title, summary: task.body, ...lists }, risk: riskOf(task.body === "risky") };
  },

  /** The first build has the trait that the issue names. Later ones mend it, unless the builder errs. */
  build(world, { base, head, plan, mergeWith }, subject, fate) {
    const { git } = world.hub;
    const trait = fate === "err" ? "red" : base === head ? (plan?.summary ?? "sound") : "sound";
    const own = inspect(git, base, head).paths.filter((path) => path !== SHARED && path.startsWith("src/"));
    const files = Object.assign({}, ...[...own, fileOf(subject)].map((path) => filesWith(world, path, trait)));
    const [treeFrom, parents] = mergeWith ? [mergeWith, [head, mergeWith]] : [head, [head]];
    const made = commitFiles(world.hub, { login: "builder" }, { files, message: "Build", treeFrom, parents });
    return { base: head, head: made, summary: "Built.", paths: Object.keys(files), heldDiff: "", rounds: [] };
  },

  check({ hub }, { base, head }, _subject, fate) {
    const { testsPass, isUnproved } = inspect(hub.git, base, head);
    const exitCode = testsPass && fate !== "err" ? 0 : 1;
    const proof = { state: isUnproved ? "unproved" : "proved", reason: "So it went.", tests: [] };
    return {
      sandboxed: true,
      commands: [{ command: "npm test", blocking: true, exitCode, durationMs: 1, output: "" }],
      proof,
    };
  },

  /** Rules alone find no bug, and a reviewer that errs misses it. */
  review({ hub }, { base, head, floor, depth }, _subject, fate) {
    const { paths, bugs, isRisky, isDangerous } = inspect(hub.git, base, head);
    const found = depth === "rules" || fate === "err" ? [] : bugs;
    return {
      risk: riskOf(isRisky || floor === "high"),
      fullDepth: depth !== "rules",
      danger: isDangerous ? [{ reason: "dangerous files", paths }] : [],
      reviewers: [],
      findings: found.map((bug) => ({ ...BLOCKER, ...bug })),
      dropped: { rejected: 0, unanchored: 0, baselined: 0 },
      notes: [],
      files: paths.map((path) => ({ path, deleted: false, state: "reviewed", reason: null })),
    };
  },
};

const BLOCKER = {
  ...{ category: "bug", severity: "critical", standing: "confirmed", blocking: true, line: 1, endLine: 1 },
  ...{ inline: true, title: "Wrong", body: "It is wrong.", suggestion: null, sources: ["reviewer"] },
};
