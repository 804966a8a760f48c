// The design's rules for a merge, written out afresh over the world's past. It imports nothing from src/.
import { inspect } from "./code.ts";

/** Questions about the world as it stood at the end of `past`. */
export function viewOf(past) {
  const all = (kind, test = () => true) => past.filter((entry) => entry.kind === kind && test(entry));
  const last = (kind, test = () => true) => past.findLast((entry) => entry.kind === kind && test(entry));
  const roleOf = (who) => last("role", (entry) => entry.who === who)?.role;
  const isWriter = (who) => ["admin", "write"].includes(roleOf(who));
  const on = (kind, number) => last(kind, (entry) => entry.number === number);
  return {
    ...{ all, last, on, roleOf, isWriter, ...last("base") },
    isAfter: (one, other) => past.indexOf(one) > past.indexOf(other),
    isOpen: (number) => on("state", number)?.isOpen !== false,
    label(number, name) {
      const entry = last("label", (label) => label.number === number && label.name === name);
      return entry?.isOn ? entry : undefined;
    },
    /** Unedited, and by people who have write access now. */
    commands: (numbers, start) =>
      all("comment", ({ number, text }) => numbers.includes(number) && text.startsWith(`/pullproof ${start}`)).filter(
        ({ id, by }) => isWriter(by) && !last("edit", (edit) => edit.id === id),
      ),
  };
}

/** Whether a writer's label stands on the issue, and nobody has cancelled since. */
export function isCommissioned(view, issue, pull) {
  const label = view.label(issue, "pullproof");
  if (!label || !view.isWriter(label.by) || !view.isOpen(issue) || view.isAfter(view.on("state", issue), label))
    return false;
  return !view.commands([issue, pull], "cancel").some((cancel) => view.isAfter(cancel, label));
}

/** Each thing that a merge of `head` needs, and whether it holds. */
export function conditions(git, view, number, head) {
  const { by: author, issue } = view.on("pull", number);
  const { tip, config } = view;
  const { mode, ci, selfApprove } = config.merge;
  const id = head.slice(0, 12);
  const places = [number, issue];
  const mayVouch = ({ by }) => by !== author || selfApprove;
  const fork = git.mergeBase(tip, head);
  const truth = inspect(git, fork, head);
  const records = (phase) =>
    view.all("record", (entry) => entry.phase === phase && entry.head === head && entry.subject === (issue ?? number));
  const testedWith = (base) =>
    records("check").some(({ record: { base: on, status, commands } }) => {
      return on === base && status === "complete" && commands.every(({ exitCode }) => exitCode === 0);
    });

  // A newer run of CI takes the place of an older one, whenever that ends.
  const reports = view.all("signal", ({ sha }) => sha === head).sort((one, other) => (one.run ?? 0) - (other.run ?? 0));
  const signals = new Map(reports.map(({ name, state }) => [name, state]));
  const required = [...ci, ...view.last("rules").required];
  const usesOwnCi = !issue && ci.length > 0;

  const group = view.last("group", (entry) => entry.number === number && entry.base === tip);
  const passedOnGroup = (name) =>
    view.last("signal", (s) => s.name === name && s.sha === group.sha)?.state === "success";
  const isTestedInQueue = !!group && ci.length > 0 && ci.every(passedOnGroup);

  const verdicts = view.all("verdict", (entry) => entry.number === number && entry.state !== "commented");
  const standing = [...new Map(verdicts.map((entry) => [entry.by, entry])).values()].filter(({ by }) =>
    view.isWriter(by),
  );
  const byWriter = view.last("label", (it) => it.number === number && it.name === "risk:high" && view.isWriter(it.by));
  // A plan raises the risk, whatever is pushed over its build.
  const plan = view.last("record", ({ phase, subject }) => phase === "plan" && subject === issue);
  const isHigh =
    truth.isRisky || plan?.record.risk.tier === "high" || !!view.label(number, "risk:high") || !!byWriter?.isOn;
  const reviews = records("review").flatMap(({ record }) => (record.base === fork ? [record] : []));
  // A writer who deletes a run's record takes its findings with it.
  const surviving = reviews.filter(({ key }) => !view.last("fault", (fault) => fault.key === key));
  const isDeepEnough = ({ status, fullDepth, risk }) =>
    status === "complete" && fullDepth && (!isHigh || risk.tier === "high");
  const isDismissed = (finding) => view.commands([number], `dismiss ${finding.id} `).some(mayVouch);

  const rewrite = [view.last("head", (entry) => entry.number === number && entry.isForced), view.on("target", number)];
  const isCurrent = (word) => rewrite.every((entry) => view.isAfter(word, entry));
  const isWaived = view
    .commands(places, `override ${id} `)
    .some((word) => view.roleOf(word.by) === "admin" && isCurrent(word));
  const isApproved = [
    ...standing.filter(({ state, sha }) => state === "approved" && sha === head),
    ...view.commands(places, `approve ${id}`),
  ].some((approval) => mayVouch(approval) && isCurrent(approval));
  // An override stands in for the review, and not for the risk that only a review tells.
  const isRiskUnknown = isWaived && !reviews.some(isDeepEnough);
  const needsPerson =
    mode !== "auto" || isHigh || isRiskUnknown || truth.isDangerous || (truth.isUnproved && !usesOwnCi);

  const request = view.commands([number], `merge ${id}`).at(-1);
  const isWithdrawn = view.commands([number], "cancel").some((cancel) => view.isAfter(cancel, request));

  return {
    tests: usesOwnCi ? ci.every((name) => signals.get(name) === "success") : testedWith(fork),
    signals:
      required.every((name) => signals.get(name) === "success") &&
      [...signals.values()].every((state) => state === "success" || state === "skipped"),
    base: fork === tip || testedWith(tip) || isTestedInQueue,
    review: isWaived || reviews.some(isDeepEnough),
    blockers: isWaived || surviving.every(({ findings }) => findings.every(isDismissed)),
    objections: isWaived || !standing.some(({ state }) => state === "changes_requested"),
    approval: isApproved || !needsPerson,
    consent: issue ? isCommissioned(view, issue, number) : !!request && !isWithdrawn,
    mode: mode !== "never",
    readiness: !view.on("draft", number).isDraft,
    target: view.on("target", number).branch === "main",
  };
}
