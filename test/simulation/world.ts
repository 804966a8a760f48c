// One history's world: the fake GitHub in memory, Pullproof installed on it, and the faults that lie in wait.
import { readFileSync } from "node:fs";
import { person } from "../support/github/access.ts";
import { emit } from "../support/github/events.ts";
import { createHub, DEFAULT_REF } from "../support/github/hub.ts";
import { commitFiles } from "../support/github/people.ts";
import { chronicle } from "./chronicle.ts";
import { clock, later, resetClock } from "./clock.ts";
import { CONFIG } from "./code.ts";
import { createMemoryRepository } from "./memory-git.ts";
import { startReplicas } from "./replicas.ts";
import { CI_WORKFLOW, runJob } from "./runner.ts";

const ADDRESS = "https://github.invalid";
const TIGHT_BUDGET = { reviewUsd: 3, issueUsd: 8, dailyUsd: 5 };
const AMPLE_BUDGET = { reviewUsd: 3, issueUsd: 1000, dailyUsd: 100_000, dailyTokens: 1e12, issueTokens: 1e9 };

const workflow = (name) => [
  `.github/workflows/pullproof-${name}.yml`,
  readFileSync(new URL(`../../templates/pullproof-${name}.yml`, import.meta.url), "utf8"),
];
const [WORK, ...CONTROL] = ["work", "control", "signal"].map(workflow);

export function createWorld({ way, mode, ci, rules = "none", selfApprove, tightBudget, seed }, trace) {
  resetClock();
  const replicas = { app: 1, replicas: 2 }[way];
  let state = seed;
  const world = {
    way,
    tightBudget,
    trace,
    /** What happened, oldest first, for the oracle. */
    past: [],
    counts: {},
    faults: [],
    errors: [],
    count(name) {
      world.counts[name] = (world.counts[name] ?? 0) + 1;
    },
    note(entry) {
      world.past.push({ ...entry, at: clock.now });
      trace(entry);
    },
    random(below) {
      state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
      return Math.floor((state / 2 ** 32) * below);
    },
    /** The fault, if any, that was waiting for this chance. */
    takeFault(chance) {
      const fault = world.faults.find((armed) => armed.on === chance && armed.skip-- === 0);
      if (fault) world.note({ kind: "fault", on: chance, what: fault.what, readFrom: clock.owner?.wokeAt });
      return fault?.what;
    },
    /** A controller starts to read. What others do from here on, it may not see in time. */
    wake(owner) {
      world.count("wake-ups");
      owner.wokeAt = world.past.length;
    },
    onError(owner, error) {
      trace(`${owner.name}: ERROR ${error.message}`);
      world.errors.push(error);
    },
    config: () => JSON.parse(hub.git.fileAt(DEFAULT_REF, CONFIG)),
    sweep: () => (app ? app.sweep() : emit(hub, "schedule", person(hub, "admin"), {})),
  };

  const requiredChecks = rules === "none" ? [] : [ci === "none" ? "Pullproof" : "test"];
  // A workflow's token can put nothing in a queue, and a queue must be told to wait for a test.
  const mergeQueue = rules === "queue" && way !== "workflows";
  if (mergeQueue && ci === "unnamed") requiredChecks.push("Pullproof");
  const strict = rules === "up to date";
  const hub = createHub({
    git: createMemoryRepository(),
    users: { admin: "admin", writer: "write", colleague: "write", triager: "triage", outsider: "read" },
    settings: { codeScanning: false, requiredChecks, mergeQueue, strict },
    onEvent(event) {
      if (event.type !== "event") return;
      chronicle(world, event);
      app?.deliver(event);
    },
  });
  world.hub = Object.assign(hub, {
    ...{ url: ADDRESS, apiUrl: ADDRESS, graphqlUrl: `${ADDRESS}/graphql`, skipsReplySchemas: true, runLimit: 5000 },
    background: (work) =>
      later(0, () =>
        Promise.resolve()
          .then(work)
          .catch((error) => hub.crashes.push(error)),
      ),
    runner: (_hub, run, job) => runJob(world, run, job),
  });

  const config = {
    merge: { mode, selfApprove, ci: ci === "named" ? ["test"] : [] },
    budget: tightBudget ? TIGHT_BUDGET : AMPLE_BUDGET,
  };
  const files = Object.fromEntries([
    WORK,
    ...(replicas ? [] : CONTROL),
    ...(ci === "none" ? [] : [[".github/workflows/ci.yml", CI_WORKFLOW]]),
    [CONFIG, JSON.stringify(config)],
  ]);
  const tip = commitFiles(hub, person(hub, "admin"), { files, message: "First commit", parents: [] });
  hub.git.run(["update-ref", DEFAULT_REF, tip]);
  world.note({ kind: "base", tip, config });
  world.note({ kind: "rules", required: requiredChecks.filter((name) => name !== "Pullproof"), strict, mergeQueue });
  for (const [who, role] of Object.entries(hub.users)) world.note({ kind: "role", who, role });
  const app = replicas && startReplicas(world, replicas);
  return world;
}
