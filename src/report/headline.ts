import type { Decision } from "../core/decide.ts";
import type { Reason } from "../core/facts.ts";
import type { Gate } from "../core/gate.ts";
import type { Phase } from "../core/record.ts";
import { shortId } from "../core/text.ts";
import { ICONS } from "./markdown.ts";
import { gateTitle, underWayText } from "./words.ts";

const CONDITIONS: Record<keyof Gate["conditions"], string> = {
  tests: "the tests",
  signals: "other checks",
  base: "a test against the base",
  review: "the review",
  approval: "approval",
};

export function underWay({ running, steps }: Decision): Phase[] {
  return [...running, ...steps.flatMap((step) => (step.kind === "run" ? [step.job] : []))]
    .map(({ phase }) => phase)
    .filter((phase) => phase !== "ask");
}

export function awaitsApproval({ command }: Reason): boolean {
  return command?.startsWith("/pullproof approve") ?? false;
}

/** A comment's first line: where the work stands, and what it is up against. */
export function headline(decision: Decision, mergedAs?: string): string {
  const [state, text] = mergedAs ? (["pass", `Merged as ${shortId(mergedAs)}`] as const) : standing(decision);
  return `### ${ICONS[state]} Pullproof: ${text}`;
}

/** One line, for the list of a commit's checks. */
export function checkTitle(decision: Decision, gate: Gate): string {
  const isOurTurn = gate.state === "wait" && decision.holds.length === 0;
  return (isOurTurn && underWayText(underWay(decision))) || gateHeadline(gate, decision.holds);
}

/** The first thing that stands in the way, for places with room for one line. */
function gateHeadline(gate: Gate, holds: Reason[]): string {
  const first = [...holds, ...Object.values(gate.conditions)].find(
    ({ state }) => state === gate.state && state !== "pass",
  );
  return first ? `${gateTitle(gate)}: ${first.text}` : gateTitle(gate);
}

function standing(decision: Decision): [keyof typeof ICONS, string] {
  const { holds, gate, plan } = decision;
  const phases = underWay(decision);
  const busy = underWayText(phases);
  if (holds.some(({ state }) => state === "fail")) return ["fail", "Stopped"];
  if (phases.includes("build")) return ["busy", gate?.state === "fail" ? "Building a fix" : busy];
  if (gate?.state === "fail")
    return ["fail", `${gateTitle(gate)}${causes(gate, "by")}${busy && `; still ${busy.toLowerCase()}`}`];
  if (busy) return ["busy", busy];
  if (holds.some(awaitsApproval)) return ["wait", "Waiting for approval"];
  if (gate) return [gate.state, `${gateTitle(gate)}${gate.state === "wait" ? causes(gate, "for") : ""}`];
  if (holds.length === 0) return ["busy", "Building"];
  return ["wait", plan?.plan?.questions.length ? "Waiting for answers" : "Waiting"];
}

function causes({ state, conditions }: Gate, preposition: string): string {
  const names = Object.entries(CONDITIONS)
    .filter(([key]) => conditions[key as keyof typeof CONDITIONS].state === state)
    .map(([, name]) => name);
  return names.length > 0 ? ` ${preposition} ${new Intl.ListFormat("en-GB").format(names)}` : "";
}
