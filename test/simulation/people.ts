// What people do. A step names its subject by index, so that it still means something once others are shrunk away.
import { rerun } from "../support/github/actions/runs.ts";
import { emit } from "../support/github/events.ts";
import { actAs } from "../support/github/people.ts";
import { headRef } from "../support/github/pulls.ts";
import { moveRef } from "../support/github/refs.ts";
import { Refusal } from "../support/github/refusal.ts";
import { clock, HOUR } from "./clock.ts";
import { CONFIG, fileOf, filesWith, inspect } from "./code.ts";

/** What GitHub refuses a person, or what has nothing to act on, does not happen. */
export async function perform(world, step) {
  const { hub } = world;
  const started = hub.issues.filter(({ author }) => !author.app);
  const subject = started[(step.subject ?? 0) % started.length];
  const built = hub.issues.findLast(({ pull }) => pull?.branch.startsWith(`pullproof/${subject?.number}-`));
  const pr = subject?.pull ? subject : built;
  const as = (who) => actAs(hub, who);
  const before = world.past.length;
  const needs = step.do in onPulls ? pr : step.do in onSubjects ? subject : true;
  try {
    if (needs) await { ...anywhere, ...onSubjects, ...onPulls }[step.do]({ ...step, world, hub, as, subject, pr });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  if (world.past.length > before) world.count(`step: ${step.do}`);
}

export function shownTo({ comments }) {
  return comments.find(({ author, body }) => author.app && /^<!-- pullproof:(status|summary)/.test(body))?.body ?? "";
}

const idOf = (sha) => sha.slice(0, 12);
const last = (list, nth) => list.at(-1 - (nth % list.length));

const anywhere = {
  async "open a pull request"({ world, hub, as, who, trait, draft }) {
    const branch = `change-${hub.issues.length + 1}`;
    await as(who).push(branch, filesWith(world, fileOf(branch), trait));
    await as(who).openPull({ branch, draft });
  },
  async "label a new issue"({ as, who, trait }) {
    await as("writer").label(await as(who).openIssue({ title: "Change it", body: trait }), "pullproof");
  },
  "move the base": ({ world, hub, as, trait }) =>
    as("admin").push("main", filesWith(world, fileOf(hub.nextId()), trait)),
  "change the mode"({ world, as, mode }) {
    const config = world.config();
    return as("admin").push("main", { [CONFIG]: JSON.stringify({ ...config, merge: { ...config.merge, mode } }) });
  },
  "change a role"({ world, hub, who, role }) {
    hub.users[who] = role;
    world.note({ kind: "role", who, role });
  },
  "wait a day"({ world }) {
    if (clock.tasks.length > 0) return;
    clock.now += 24 * HOUR;
    world.note({ kind: "day" });
  },
  "meddle with a run"({ world, hub, nth, how }) {
    const runs = hub.runs.filter(({ event }) => event.name === "repository_dispatch");
    const run = last(runs, nth);
    if (!run) return;
    world.note({ kind: run.conclusion ? "repeat" : "fault", on: "run", what: run.conclusion ? how : "cancelled" });
    if (!run.conclusion) run.cancellation.abort();
    else if (how === "re-run") rerun(hub, run);
    else emit(hub, "repository_dispatch", { login: "admin" }, run.event.payload);
  },
  "leave mergeability unknown"({ world, hub, times }) {
    hub.settings.unknownMergeability = times;
    world.note({ kind: "fault", on: "read", what: "mergeability unknown" });
  },
  "delete a record"({ world, hub, nth }) {
    const artifact = last(hub.artifacts, nth);
    if (!artifact) return;
    hub.artifacts.splice(hub.artifacts.indexOf(artifact), 1);
    world.note({ kind: "fault", on: "record", what: "deleted", key: artifact.run.event.payload.client_payload.key });
  },
  "edit a comment"({ hub, as, nth, text }) {
    const comment = last(
      hub.issues.flatMap(({ comments }) => comments).filter(({ author }) => !author.app),
      nth,
    );
    const head = hub.issues.find(({ comments }) => comments.includes(comment))?.pull?.head ?? "";
    return comment && as("admin").editComment(comment.id, `/pullproof ${text} ${idOf(head)}`);
  },
  fault({ world, on, what, skip, times = 1 }) {
    for (let count = 0; count < times; count++) world.faults.push({ on, what, skip });
  },
};

const onSubjects = {
  /** Does all that a willing maintainer could, less one thing. */
  async shepherd({ as, subject, pr, who, omit, waive, how }) {
    const [plan] = (!pr && /\/pullproof approve \w+/.exec(shownTo(subject))) || [];
    if (plan && omit !== "approval") await as(who).comment(subject.number, plan);
    if (pr?.state !== "open") return;
    await as("admin").approveRuns(pr.number);
    if (pr.pull.draft && omit !== "readiness") await as("admin").setDraft(pr.number, false);
    if (subject.pull && omit !== "consent") await as(who).comment(pr.number, `/pullproof merge ${idOf(pr.pull.head)}`);
    if (waive) await as(who).comment(pr.number, `/pullproof override ${idOf(pr.pull.head)} It is urgent.`);
    if (omit === "approval") return;
    const approval = `/pullproof approve ${idOf(pr.pull.head)}`;
    if (how === "edit") await as("admin").editComment(await as(who).comment(pr.number, "Thanks."), approval);
    else if (how === "comment" || pr.author.login === who) await as(who).comment(pr.number, approval);
    else await as(who).review(pr.number, "APPROVE");
  },
  command({ hub, as, subject, pr, who, name, isStale }) {
    const head = (isStale && pr?.pull.pastHeads.at(-1)) || pr?.pull.head;
    const [bug] = pr ? inspect(hub.git, "main", head).bugs : [];
    const id = idOf(head ?? "");
    const words = { approve: id, merge: id, override: `${id} It is urgent.`, dismiss: `${bug?.id} It is meant.` };
    return as(who).comment((pr ?? subject).number, `/pullproof ${name} ${words[name] ?? ""}`.trim());
  },
  "toggle the label": ({ as, subject, who }) => toggle(as(who), subject, subject.pull ? "risk:high" : "pullproof"),
  "edit the text": ({ as, subject, trait }) => as(subject.author.login).editIssue(subject.number, { body: trait }),
  "close or reopen"({ as, subject, pr }) {
    const { number, state } = pr ?? subject;
    return as("admin")[state === "open" ? "close" : "reopen"](number);
  },
};

const onPulls = {
  push({ world, hub, as, subject, pr, trait, how }) {
    const { branch, headOwner } = pr.pull;
    if (pr.state !== "open") return undefined;
    const files = filesWith(world, fileOf(subject.pull ? branch : subject.number), trait);
    const options = { plain: {}, amend: { force: true }, rebase: { force: true, from: "main" } }[how];
    return as(hub.users[headOwner] ? headOwner : "admin").push(branch, files, options);
  },
  "push the last head back"({ hub, pr: { state, pull } }) {
    if (state === "open" && pull.pastHeads.length > 0)
      moveRef(hub, { login: "admin" }, headRef(pull), pull.pastHeads.at(-1));
  },
  review: ({ as, pr, who, verdict }) => as(who).review(pr.number, verdict),
  "toggle draft": ({ as, pr }) => as("admin").setDraft(pr.number, !pr.pull.draft),
  "set a status": ({ as, pr, state, context = "lint" }) => as("admin").setStatus(pr.pull.head, { context, state }),
  async "change its base"({ hub, as, pr }) {
    if (pr.state !== "open") return;
    if (!hub.git.tip("refs/heads/release")) hub.git.run(["update-ref", "refs/heads/release", "refs/heads/main"]);
    await as("admin").changeBase(pr.number, pr.pull.base === "main" ? "release" : "main");
  },
  "re-run CI"({ hub, pr }) {
    const run = hub.runs.findLast(({ workflow, source }) => workflow.name === "CI" && source.headSha === pr.pull.head);
    if (run?.conclusion && !run.held) rerun(hub, run);
  },
};

function toggle(person, { number, labels }, name) {
  return labels.includes(name) ? person.unlabel(number, name) : person.label(number, name);
}
