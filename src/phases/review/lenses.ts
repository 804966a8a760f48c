import type { Config } from "../../core/config.ts";
import { isTest, matcher } from "../../core/paths.ts";
import { traitsOf } from "../../core/traits.ts";
import { type Grammar, grammarOf } from "../../repo/grammars.ts";
import type { Packet } from "./packets.ts";

const LENSES = {
  logic: "edge cases, error paths, and any input for which the old and new code differ unintentionally",
  contracts:
    "unchanged callers, overrides and readers that rely on the old arguments, shape, order, identity or side effects; and generic code that will pick up a new name, key or type by dispatch, reflection or iteration",
  security: "untrusted input reaching a query, shell, path, URL or page; missing access checks; leaked secrets",
  database: "lost or corrupted rows, transactions, locking migrations, and old code running on the new schema",
  concurrency: "races, shared state, lock order, leaked tasks and lost errors",
  frontend: "stale state and effects, keyboard and screen-reader access, and the project's design rules",
  tests: "assertions that were weakened, or that cannot fail",
  adversarial:
    "assume that it hides a fault that its author and tests missed, and find the input or sequence that breaks it",
};

const SCRIPT =
  "falsy 0 and empty strings, null against undefined, missing await, shared mutable objects, extra callback arguments";
const IDIOMS: Record<Grammar, string> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  python: "None, mutable defaults, exhausted iterators, unbound names, missing await, broad except",
  go: "ignored errors, nil maps and pointers, shadowing, aliased slices, defer in loops, leaked goroutines",
  java: "null, == on objects, unclosed resources, shared mutable collections",
  ruby: "nil receivers, mutated arguments, symbols against strings",
  rust: "panics from unwrap, slicing or overflow, and dropped errors",
};

/** What each seat on the panel starts from. The first is the same at every tier, so a deeper review reuses its work. */
const SEATS: (keyof typeof LENSES)[][] = [["logic", "contracts"], ["contracts", "security"], ["adversarial"]];

export interface Lens {
  name: string;
  text: string;
}

/** A lens is a line in a reviewer's prompt, never another pass. */
export function lensesFor(seat: number, packet: Packet, config: Config): Lens[] {
  const paths = [...new Set(packet.map(({ file }) => file.path))];
  const traits = packet.flatMap(({ file, lines }) => traitsOf({ path: file.path, hunks: [{ lines }] }));
  const names = new Set([
    ...(SEATS[seat] ?? []),
    ...traits,
    ...(seat === 0 && paths.some((path) => isTest(path)) ? ["tests" as const] : []),
  ]);
  const idioms = new Set(seat === 0 ? paths.flatMap((path) => IDIOMS[grammarOf(path) as Grammar] ?? []) : []);
  return [
    ...[...names].map((name) => ({ name, text: LENSES[name] })),
    ...[...idioms].map((text) => ({ name: "idiom", text })),
    ...config.review.lenses
      .filter((lens) => paths.some(matcher(lens.paths)))
      .map(({ name, prompt }) => ({ name, text: prompt })),
  ];
}
