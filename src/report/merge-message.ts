import { landedBuilds } from "../core/building.ts";
import type { Decision } from "../core/decision.ts";
import type { Facts, Reason } from "../core/facts.ts";
import type { Gate } from "../core/gate.ts";
import { inert, oneLine } from "../core/text.ts";
import { reasonsText } from "./terminal.ts";

/** A line of someone's own in a commit's message could pass for a trailer. */
function onOneLine(reason: Reason): Reason {
  return { ...reason, text: oneLine(reason.text), children: reason.children?.map(onOneLine) };
}

/** Records expire with their artifacts, so the merge commit keeps the gist. Git reads trailers only from the last paragraph. */
export function evidenceSummary(facts: Facts, { check, retest, review }: Decision, gate: Gate): string {
  const keys = [check, retest, review].map((record) => record?.key);
  const runs = facts.attempts
    .filter(({ key, url }) => url && keys.includes(key))
    .map(({ phase, url }) => `Evidence-${phase}: ${url}`);
  const squashed = facts.config.merge.method === "squash" ? landedBuilds(facts) : [];
  const memory = squashed.flatMap(({ trailers }) =>
    trailers.map(({ key, value }) => inert(`${key}: ${oneLine(value)}`)),
  );
  const reasons = inert(reasonsText(Object.values(gate.conditions).map(onOneLine)));
  return [`Evidence for ${gate.head}:`, reasons, "", ...new Set(memory), ...runs].join("\n").trim();
}
