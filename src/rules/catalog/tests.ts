import { type ChangedFile, type Hunk, linesOf } from "../../core/diff.ts";
import { isTest } from "../../core/paths.ts";
import { declaredByCall, isTestFunction } from "../../core/test-names.ts";
import { oneLine } from "../../core/text.ts";
import { isComment } from "../../core/traits.ts";
import type { Change } from "../change.ts";
import type { Code, CodeFile } from "../code/code.ts";
import { chainOf, is, names } from "../code/names.ts";
import { languageOf } from "../code/parse.ts";
import { sketch } from "../code/values.ts";
import { editedLines } from "../hunks.ts";
import { withSources } from "../outline/links.ts";
import { parsePieces, piecesAt } from "../outline/parts.ts";
import type { Outline, Piece } from "../outline/pieces.ts";
import { excerpt, type Report, type Rule, reportAt } from "../rule.ts";

const SKIPS = names(
  "^x(it|test|describe|specify|context|scenario) ^(it|test|describe|context|this).(skip|todo|fixme) ^[tb].Skip* mark.(skip|xfail) (unittest|pytest).skip skipTest ^(Disabled|Ignore|skip|pending) (Disabled|Ignore)",
);
const FOCUSES = names("^(it|test|describe|context).only ^f(it|describe|context)");
const ASSERTS =
  /^(expect|assert|refute|verify|should|must_|wont_)|^(require|t\.(Error|Fatal|Fail|is|equal|deepEqual|ok|same|assert)|self\.assert|pytest\.raises|Assert)/;
/** Only these forms: a helper such as `assertNumQueries(3)` takes nothing but literals too, and can fail. */
const ALWAYS_TRUE =
  /^((self\.)?assert(True|Equals?|_equal|\.\w+)?|expect)[( ](t, )?(true|1)(, (true|1))?\)?(\.(toBe|toEqual|to be|to eq|toBeTruthy)[( ]?(true|1)?\)?)?;?$/i;
const LOOSE =
  /toBeDefined|toBeTruthy|not\.toBe(Null|Undefined)|assert_?(Is)?Not_?(Null|None|nil)|is not None$|NotNil|isNotNull|be_(truthy|present)|(not_to|to_not) be_nil|expect\.anything|^assert [\w.]+$/i;

const MAY_ASSERT =
  /\b(expect|assert|refute|verify|should|must_|wont_|require\.|raises|t\.(Error|Fatal|Fail|is|equal|deepEqual|ok|same))/i;
const MAY_SKIP =
  /skip|xfail|\b(only|todo|fixme|pending|Disabled|Ignore|[xf](it|test|describe|specify|context|scenario))\b/i;
const MAY_TEST = /test|\b[xf]?(it|describe|specify|context|scenario|suite|feature)\b|Example|Fuzz/i;

interface Test {
  at: Code;
  assertions: Code[];
}

function assertionsIn(test: Code): Code[] {
  const calls = test
    .all("call")
    .filter((call) => call !== test && chainOf(call) === call && ASSERTS.test(call.text.slice(0, 30)));
  return [...calls, ...test.all("other").filter(({ type }) => type === "assert_statement")];
}

function testsIn(file: CodeFile | undefined): Map<string, Test> {
  const tests = new Map<string, Test>();
  for (const at of file?.root.all("function", "call") ?? []) {
    const isCase =
      at.kind === "call"
        ? declaredByCall(at.text) && at.args[0]?.kind === "string"
        : isTestFunction(at.name, at.decorators.map(({ name }) => `@${name}`).join(" "));
    let name = at.kind === "call" ? sketch(at.args[0] ?? "") : at.name;
    while (isCase && tests.has(name)) name += "'";
    if (isCase) tests.set(name, { at, assertions: assertionsIn(at) });
  }
  return tests;
}

/** What turns a test off on every machine. A skip under a condition is a statement about platforms. */
function skipOf({ at }: Test): Code | undefined {
  const body = at.kind === "call" ? at.args.at(-1)?.body : at.body;
  const statements =
    body?.children.flatMap((child) => (child.type === "statement_list" ? child.children : child)) ?? [];
  const marks = [
    at,
    ...at.decorators,
    ...(at.enclosing("class")?.decorators ?? []),
    ...statements.filter(({ args }) => args.every((arg) => arg.kind === "string")),
  ];
  return (
    marks.find((mark) => mark.kind !== "function" && is(mark, SKIPS)) ??
    at.args
      .flatMap((arg) => (arg.kind === "function" ? [] : arg.all("pair")))
      .find(({ name, value }) => name === "skip" && /^(true|["'])/.test(value?.text ?? ""))
  );
}

/** Whether a helper may be making the checks. */
const delegates = ({ at }: Test) =>
  at
    .all("call")
    .some((call) => call !== at && call.isStatement && /^_?(check|test|ensure|run)|snapshot/i.test(call.name));

const textOf = ({ text }: Code) => oneLine(text);

function weakening(name: string, before: Test, after: Test, isMoved: (text: string) => boolean): Report | undefined {
  const skip = skipOf(after);
  if (skip) return skipOf(before) ? undefined : reportAt(skip, `The test "${name}" is now skipped.`);
  if (after.assertions.some((each) => !isInnermost(each, after))) return undefined;
  const [old, current] = [before, after].map(({ assertions }) => new Set(assertions.map(textOf)));
  const lost = before.assertions.filter((each) => !current?.has(textOf(each)));
  const gained = after.assertions.filter((each) => !old?.has(textOf(each)));
  const [firstLost] = lost;
  if (!firstLost) return undefined;
  const empty = gained.find((each) => ALWAYS_TRUE.test(textOf(each)));
  if (empty) return reportAt(empty, `${excerpt(empty)} cannot fail. It stands where ${excerpt(firstLost)} was.`);
  if (
    gained[0] &&
    gained.every((each) => LOOSE.test(textOf(each))) &&
    !lost.every((each) => LOOSE.test(textOf(each)))
  ) {
    return reportAt(gained[0], `${excerpt(gained[0])} accepts far more than ${excerpt(firstLost)} did.`);
  }
  // With any other edit, the test was reworked, and only a reader can judge it.
  const codeOf = ({ at }: Pick<Test, "at">) =>
    at.text
      .split("\n")
      .map((line) => line.trim().replace(/;$/, ""))
      .filter((line) => line && !/^(\/\/|#|pass$|t\.Log)/.test(line));
  const lostLines = new Set(lost.flatMap((at) => codeOf({ at })));
  const rest = (test: Test) =>
    codeOf(test)
      .filter((line) => !lostLines.has(line))
      .join("\n");
  if (
    gained.length > 0 ||
    (after.assertions.length > 0 && rest(before) !== rest(after)) ||
    delegates(after) ||
    lost.every(({ text }) => isMoved(text))
  )
    return undefined;
  const line = Math.min(after.at.endLine, after.at.line + firstLost.line - before.at.line);
  return {
    ...reportAt(after.at, `The test "${name}" no longer checks ${excerpt(firstLost)}.`),
    line,
    code: firstLost.text,
    doubtful: true,
  };
}

/** A suite's assertions are its tests' to answer for. */
const isInnermost = (assertion: Code, { at }: Test) =>
  assertion.ancestors().find((outer) => outer === at || (outer.kind === "call" && declaredByCall(outer.text))) === at;

/** From the diff alone, because parsing both sides of every edited test would take most of the rules' time. */
function mayWeaken({ lines }: Hunk, { status }: ChangedFile): boolean {
  // Each run of edited lines is counted by itself, since the next may be in another test.
  let gain = 0;
  for (const { sign, text } of lines) {
    if (sign === " " && gain < 0) break;
    if (sign === " ") gain = 0;
    else if (!isComment(text) && MAY_ASSERT.test(text)) gain += sign === "+" ? 1 : -1;
  }
  const isSuspect = (text: string) =>
    MAY_SKIP.test(text) || (status !== "added" && (LOOSE.test(text) || ALWAYS_TRUE.test(text)));
  return gain < 0 || lines.some(({ sign, text }) => sign === "+" && isSuspect(text.trim()));
}

const titleOf = ({ heading }: Piece) => /(["'`]).*?\1|\w+(?=\((?!["'`]))/.exec(heading.slice(0, 300))?.[0];

/** The base and the head with only the tests that these hunks edit. Tests pair up by name, so namesakes come too. */
async function partsAround(hunks: Hunk[], file: ChangedFile, change: Change): Promise<(CodeFile | undefined)[]> {
  const [old, current] = [await change.base.outline(file.path), await change.head.outline(file.path)];
  if (!old || !current) return [];
  const edited = (outline: Outline, side: "base" | "head") =>
    [...piecesAt(outline, editedLines(file, side, hunks))].filter(({ code }) => MAY_TEST.test(code));
  const titles = new Set([...edited(old, "base"), ...edited(current, "head")].map(titleOf));
  const chosenIn = (outline: Outline) =>
    outline.pieces.filter((piece) => titles.has(titleOf(piece)) && MAY_TEST.test(piece.code));
  return Promise.all([old, current].map((outline) => parsePieces(outline, withSources(outline, chosenIn(outline)))));
}

function weakenings(before: Map<string, Test>, after: Map<string, Test>, added: Set<string>): Report[] {
  const isMoved = (text: string) => added.has(text.split("\n")[0]?.trim().replace(/;$/, "") ?? "");
  return [...after].flatMap(([name, test]) => {
    if (is(test.at, FOCUSES) && !is(before.get(name)?.at, FOCUSES))
      return reportAt(test.at, `"${name}" is focused, so the other tests no longer run.`);
    const old = before.get(name);
    return (old && old.at.text !== test.at.text) || (old && skipOf(test))
      ? (weakening(name, old, test, isMoved) ?? [])
      : [];
  });
}

export const weakenedTest: Rule = {
  title: "A test is weakened",
  severity: "warning",
  certain: true,
  help: "An existing test is skipped unconditionally, a test is focused, or an assertion is replaced by one that cannot fail or accepts nearly anything. An assertion that is only deleted is reported as uncertain.",
  remedy: "Fix the code or the expectation. Delete a test whose behaviour is gone.",
  everywhere: true,
  async inChange(change) {
    const tests = change.files.filter(({ path }) => isTest(path) && languageOf(path));
    const added = new Set(tests.flatMap((file) => linesOf(file, "+").map(({ text }) => text.trim().replace(/;$/, ""))));
    const reports: Report[] = [];
    // The danger list takes every edit to a test. This picks out those that plainly weaken one.
    for (const file of tests) {
      const hunks = file.hunks.filter((hunk) => change.head.isExhaustive || mayWeaken(hunk, file));
      if (hunks.length === 0) continue;
      const [old, current] = await partsAround(hunks, file, change);
      if (old && current && weakenings(testsIn(old), testsIn(current), added).length === 0) continue;
      const after = testsIn(await change.head.code(file.path));
      if (after.size > 0) reports.push(...weakenings(testsIn(await change.base.code(file.path)), after, added));
    }
    return reports;
  },
};
