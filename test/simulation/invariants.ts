// What must be true of every history. Each check yields a sentence for each breach. It imports nothing from src/.
import { inspect } from "./code.ts";
import { conditions, isCommissioned, viewOf } from "./oracle.ts";

const WORK = ["subject", "phase", "base", "head", "depth", "floor", "mends"];

const short = (sha) => sha.slice(0, 12);
const unmetIn = (held) => Object.keys(held).filter((name) => !held[name]);

/**
 * GitHub pins only the head of a merge. So what someone else changes while the controller is reading may go unseen,
 * and a condition need only have held at some instant since it woke. Pullproof's own merges are no such excuse.
 */
export function* wrongMerges({ past, hub, count }) {
  for (const [index, { kind, byUs, number, head, readFrom }] of past.entries()) {
    if (kind !== "merge" || !byUs) continue;
    const unmetAt = (end) => unmetIn(conditions(hub.git, viewOf(past.slice(0, end)), number, head));
    let unmet = unmetAt(index);
    if (unmet.length > 0) count("merges that raced with a person");
    const ourLast = past.findLastIndex((entry, at) => at < index && entry.kind === "base" && entry.byUs);
    const opened = past.findIndex((entry) => entry.kind === "draft" && entry.number === number);
    for (let end = index - 1; unmet.length > 0 && end >= readFrom && end > opened; end--) {
      const then = unmetAt(end);
      unmet = unmet.filter((name) => then.includes(name) || (name === "base" && end <= ourLast));
    }
    if (unmet.length > 0) yield `wrong merge (${unmet.join(", ")}): #${number} at ${short(head)}`;
  }
}

export function* doubles({ past }) {
  const identities = {
    comment: ({ number, thread, text }) => `the comment ${text.split("\n")[0]} on #${number} ${thread ?? ""}`,
    dispatch: ({ phase, key }) => `the dispatch of ${phase} ${key}`,
    pull: ({ branch }) => `a pull request from ${branch}`,
  };
  const seen = new Set();
  for (const entry of past) {
    const identity = entry.byUs && identities[entry.kind]?.(entry);
    if (seen.has(identity)) yield `posted twice: ${identity}`;
    if (identity) seen.add(identity);
  }
}

/** Goes by what a job works on, and not by its key, so a key that changes for no reason is caught too. */
export function* reruns({ past }) {
  const view = viewOf(past);
  for (const job of view.all("job", ({ hasErrand }) => !hasErrand)) {
    const isSame = (other) => WORK.every((field) => other[field] === job[field]);
    const before = view.last("record", (record) => isSame(record) && view.isAfter(job, record));
    if (!before || view.last("fault", ({ key }) => key === before.key)) continue;
    const pulls = view.all("pull", ({ issue }) => issue === job.subject).map(({ number }) => number);
    const began = view.last("dispatch", ({ key, byUs }) => key === before.key && byUs);
    const isRequest = ({ kind, text, number, byUs }) =>
      !byUs &&
      [job.subject, ...pulls].includes(number) &&
      (kind === "comment"
        ? /^\/pullproof (retry|review|fix)/.test(text)
        : ["plan", "build"].includes(job.phase) && ["label", "text", "verdict"].includes(kind));
    // A request counts from when the controller that decided on that run woke. A fault can put its dispatch off.
    const older = view.last("record", (record) => isSame(record) && view.isAfter(began, record));
    const delays = view.all("fault", (fault) => view.isAfter(fault, older) && view.isAfter(began, fault));
    const decided = Math.min(...[began, ...delays].map(({ readFrom }) => readFrom ?? past.indexOf(began)));
    const since = past.slice(decided, past.indexOf(job));
    if (job.key === before.key || !since.some(isRequest))
      yield `run again unasked: the ${job.phase} of ${short(job.head)} for #${job.subject}`;
  }
}

export function* overspending({ past }) {
  const view = viewOf(past);
  const { reviewUsd, issueUsd, dailyUsd } = view.config.budget;
  const totals = new Map();
  for (const job of view.all("job")) {
    const { subject, phase, key, usd, reservedAt } = job;
    // A writer who labels an issue afresh after closing its pull request orders new work.
    const order = view.all(
      "label",
      (label) => label.number === subject && label.name === "pullproof" && view.isAfter(job, label),
    );
    const limits = [
      [reservedAt.slice(0, 10), dailyUsd],
      [`#${subject}, order ${order.length}`, issueUsd],
      ...(phase === "review" ? [[`review ${key}`, reviewUsd]] : []),
    ];
    for (const [scope, limit] of limits) {
      totals.set(scope, (totals.get(scope) ?? 0) + usd);
      if (totals.get(scope) > limit + 1e-6) yield `over budget: $${totals.get(scope)} of $${limit} for ${scope}`;
    }
  }
}

/** Sound code that people have done their part for. Getting the evidence is Pullproof's part. */
export function* missedMerges({ past, hub }) {
  const view = viewOf(past);
  for (const { number, issue } of view.all("pull", (pull) => view.isOpen(pull.number))) {
    const head = view.on("head", number).sha;
    const [alone, merged] = [hub.git.mergeBase(view.tip, head), view.tip].map((base) => inspect(hub.git, base, head));
    const { tests, base, review, ...others } = conditions(hub.git, view, number, head);
    // Pullproof updates only its own branches.
    if (view.last("rules").strict && !issue && !hub.git.isAncestor(view.tip, head)) continue;
    if (requiredRunsOverlap(view, head)) continue;
    const isSound =
      alone.testsPass &&
      merged.testsPass &&
      (alone.bugs.length === 0 || (review && !view.last("fault", ({ on }) => on === "record")));
    // What writers ask of our change, and a plan that lost its approval, come before a merge.
    if (isSound && unmetIn(others).length === 0 && (!issue || hasApprovedPlan(view, issue)))
      yield { number, text: `missed merge: #${number} at ${short(head)}` };
  }
  for (const { number } of view.all("issue")) {
    const isUntouched = !view.on("text", number) && !view.last("pull", ({ issue }) => issue === number);
    if (isUntouched && isCommissioned(view, number) && hasApprovedPlan(view, number))
      yield { number, text: `missed merge: #${number} got no pull request` };
  }
}

/** The gate goes by the newer run, and GitHub's branch rule by the one whose job began last, which may be the older. */
function requiredRunsOverlap(view, head) {
  const reports = view.all("signal", ({ sha, name }) => sha === head && view.last("rules").required.includes(name));
  return reports.some(({ run }, index) => run < reports[index - 1]?.run);
}

function hasApprovedPlan(view, issue) {
  const { by } = view.on("issue", issue);
  const plans = view.all("record", ({ phase, subject }) => phase === "plan" && subject === issue);
  if (view.isWriter(by) && !plans.some(({ record }) => record.risk.tier === "high")) return true;
  const newest = plans.at(-1);
  return view.commands([issue], "approve ").some((approval) => newest && view.isAfter(approval, newest));
}
