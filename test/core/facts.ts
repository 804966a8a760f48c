// Valid facts and records, for tables that change one thing a row.
import { configSchema } from "../../src/core/config.ts";
import { FREE } from "../../src/core/cost.ts";

export const [BASE, HEAD, OTHER] = ["a", "b", "c"].map((digit) => digit.repeat(40));
const EARLIER = "2025-01-01T00:00:00Z";
export const LATER = "2025-01-02T00:00:00Z";

export const approval = { by: "maintainer", at: EARLIER, commit: HEAD, state: "APPROVED" };
export const blocker = { id: "f1", path: "a.js", line: 1, title: "Wrong", blocking: true };
export const command = (name, argument = "", by = "maintainer") => ({ name, argument, by, id: 1, at: EARLIER });
export const exited = (exitCode, output = "") => [
  { command: "npm test", dir: ".", blocking: true, flaky: false, exitCode, durationMs: 1, output },
];

let remarksMade = 0;
export const remark = (kind, text = "Change it.", more = {}) => ({
  id: `r${++remarksMade}`,
  kind,
  by: "maintainer",
  at: LATER,
  text,
  on: 1,
  ...more,
});

export const task = { title: "Task", body: "", textHash: "text", start: BASE, branch: "work", remote: true };
export const plan = {
  title: "Plan",
  summary: "Do it.",
  requirements: [],
  criteria: [],
  tasks: [],
  risks: [],
  questions: [],
};

const common = { base: BASE, head: HEAD, status: "complete", error: null };
const risk = { tier: "low", reasons: [] };

export const records = {
  plan: { ...common, phase: "plan", task, plan, risk },
  build: { ...common, phase: "build", summary: "", paths: ["a.js"], stuck: null, trailers: [] },
  check: {
    ...common,
    phase: "check",
    sandboxed: true,
    commands: exited(0),
    settings: { paths: [], failures: [] },
    proof: { state: "proved", reason: "It failed first.", tests: [] },
  },
  review: { ...common, phase: "review", risk, fullDepth: true, danger: [], reviewers: [], findings: [], files: [] },
};

/** A writer's approved pull request on a fresh base. */
export function pullFacts({ config, change, pull, ...rest } = {}) {
  return {
    subject: "1",
    config: configSchema.parse(config),
    change: { head: HEAD, mergeBase: BASE, baseTip: BASE, ...change },
    pull: {
      number: 1,
      title: "Change",
      body: "",
      author: "author",
      authorIsWriter: true,
      draft: false,
      labels: [],
      intoDefaultBranch: true,
      reviews: [approval],
      signals: [],
      required: [],
      ...pull,
    },
    attempts: [],
    commands: [],
    spentToday: FREE,
    ...rest,
  };
}
