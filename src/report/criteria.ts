import type { Reason } from "../core/facts.ts";
import { criterionText, type Plan } from "../core/plan.ts";
import type { ProvedTest } from "../core/proof.ts";
import { type BuildRecord, type CheckRecord, passed } from "../core/record.ts";
import { reasonList } from "./markdown.ts";

const STANDINGS: Record<ProvedTest["standing"], [Reason["state"], string]> = {
  proved: ["pass", "fails on the base, passes on the head"],
  "with its file": ["pass", "among the tests that fail on the base and pass on the head"],
  "passes on the base": ["skip", "passes on the base too"],
  "cannot fail": ["fail", "checks no result of the changed code"],
  "did not run": ["fail", "did not run on the head"],
  unknown: ["skip", "not shown to fail on the base"],
};

/** Each acceptance criterion with its tests. The builder pairs them; only `check` says what a test proves. */
export function criteriaReasons({ criteria }: Plan, builds: BuildRecord[], check: CheckRecord | undefined): Reason[] {
  const mapping = builds.flatMap(({ tests }) => tests);
  return criteria.map((criterion) => {
    // A later build may have renamed the tests, so its word replaces an earlier one's.
    const named = mapping.findLast((entry) => entry.criterion === criterion.id && entry.tests.length > 0)?.tests ?? [];
    const tests = [...new Map(named.map((test) => [`${test.path}\0${test.name}`, test])).values()];
    const children = tests.map(({ path, name }): Reason => {
      const [state, words] = standing(path, name, check);
      return { state, text: `${path}, "${name}": ${words}.` };
    });
    const state = (["pass", "fail", "wait"] as const).find((each) => children.some((child) => child.state === each));
    const none = check?.proof.state === "nothing to test" ? "There is nothing to test." : "No test is named for it.";
    return {
      state: state ?? "skip",
      text: `${criterion.id}: ${criterionText(criterion)}`.replace(/\.?$/, "."),
      children: children.length > 0 ? children : [{ state: "skip", text: none }],
    };
  });
}

export function criteriaMarkdown(plan: Plan, builds: BuildRecord[], check: CheckRecord | undefined): string {
  const reasons = criteriaReasons(plan, builds, check);
  return reasons.length > 0 ? `**Acceptance criteria**\n\n${reasonList(reasons)}` : "";
}

function standing(path: string, name: string, check: CheckRecord | undefined): [Reason["state"], string] {
  if (!check) return ["wait", "not checked yet"];
  if (!passed(check)) return ["fail", "the checks do not pass"];
  if (check.proof.state === "not tried") return STANDINGS.unknown;
  const inFile = check.proof.tests.filter((test) => test.path === path);
  const found =
    inFile.find((test) => test.name === name) ??
    inFile.find((test) => test.name && [" > ", "::", "."].some((joint) => name.endsWith(joint + test.name))) ??
    inFile.find((test) => test.name === "");
  return found ? STANDINGS[found.standing] : STANDINGS.unknown;
}
