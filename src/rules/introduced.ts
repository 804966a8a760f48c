import { addTo } from "../core/collections.ts";
import { type ChangedFile, linesOf } from "../core/diff.ts";
import type { Change } from "./change.ts";
import { functionName } from "./code/bindings.ts";
import { type Code, type CodeFile, memoized } from "./code/code.ts";
import { anyHolds } from "./outline/screen.ts";
import type { Hit, Report, Rule } from "./rule.ts";

const identityOf = ({ identity, at }: Hit) => identity ?? at.text.slice(0, 500).replace(/[\s,;"']/g, "");
const placeOf = ({ at }: Hit) =>
  `in ${at
    .ancestors()
    .map((outer) =>
      outer.kind === "function"
        ? functionName(outer) || (outer.enclosing("call")?.args[0]?.text.slice(0, 80) ?? "")
        : "",
    )
    .join("")}`;
const addedLines = memoized((file: ChangedFile) => new Map(linesOf(file, "+").map(({ line, text }) => [line, text])));

/**
 * Those of a file's faults that the base did not have. Comparing faults, and not lines, finds the one that removing a
 * check exposes, and stays quiet about one that was only moved, reformatted or edited.
 */
export async function introduced(hits: Hit[], rule: Rule, file: ChangedFile, change: Change): Promise<Report[]> {
  // Such a rule's own test is cheaper than parsing the base.
  if (rule.isLocal && !(await anyHolds(hits, change))) return [];
  const find = (parsed: CodeFile | undefined) => (parsed && rule.inCode?.(parsed, change.config)) ?? [];

  const inBase = async ({ path }: ChangedFile) => find(await change.base.code(path));
  const added = addedLines(file);
  const donors = new Set(hits.map(({ at }) => change.removedFrom(added.get(at.line) ?? "\n\0")));
  const moved = await Promise.all([...donors].map((donor) => (donor && donor !== file ? inBase(donor) : [])));

  const [unmatched, unclaimed] = cancel(hits, await inBase(file), identityOf);
  const [fresh] = cancel(
    cancel(unmatched, unclaimed, (hit) => hit.identity ?? placeOf(hit))[0],
    moved.flat(),
    identityOf,
  );
  const reports: Report[] = [];
  for (const hit of fresh) {
    if (hit.provided && !(await hit.provided(change))) continue;
    const { at, trail = [], message, doubtful, severity } = hit;
    // A comment can only stand on a changed line, so a new path to an old sink is shown where it is new.
    const line = [at, ...trail.toReversed()].map(shownLine).find((each) => added.has(each)) ?? shownLine(at);
    reports.push({ path: file.path, line, code: identityOf(hit), message, doubtful, severity });
  }
  return reports;

  /** Of a chain over several lines, the line of the call itself. */
  function shownLine(node: Code): number {
    return node.kind === "call" && node.subject
      ? (node.child("arguments")?.line ?? node.line)
      : (node.child("name")?.line ?? node.line);
  }

  /** Pairs off hits with the same key, and returns what is left of each side. Those on old lines pair first. */
  function cancel(now: Hit[], before: Hit[], keyOf: (hit: Hit) => string): [Hit[], Hit[]] {
    const waiting = new Map<string, Hit[]>();
    for (const hit of before) addTo(waiting, keyOf(hit), hit);
    const oldFirst = now.toSorted((a, b) => Number(added.has(a.at.line)) - Number(added.has(b.at.line)));
    return [oldFirst.filter((hit) => !waiting.get(keyOf(hit))?.pop()), [...waiting.values()].flat()];
  }
}
