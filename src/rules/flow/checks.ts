import { remembered } from "../../core/collections.ts";
import { bindingsOf, functionOf, resolved } from "../code/bindings.ts";
import { type Code, type CodeFile, memoized } from "../code/code.ts";
import { chainOf, keyOf, words } from "../code/names.ts";
import { HOLE, sketch } from "../code/values.ts";
import { type Taint, trace } from "./trace.ts";

/** Throws or aborts by itself, so it needs no `if`. */
const VALIDATES =
  /^(must|assert|ensure|verify|check|validate|guard|require (?!$))|\b(valid|validate|validator|allowed|safe)\b/;
const TESTS =
  /^(is|has)\b|\b(match|matches|fullmatch|test|search|exec|includes?|contains?|member|starts? ?with|ends? ?with|has (prefix|suffix)|equals?|index ?of|some|any|in|key|commonpath|commonprefix|exclude)\b/;
/** These look at a value and still let anything dangerous through. */
const PROVES_NOTHING =
  /^(is ?(array|instance|string|empty|blank|file|dir|directory|nil|null|present|not exist|regular file)|has (text|length)|require non null)$/;
const WEAK_AFFIX = /^(\/|https?:?\/*|\.\w{2,4})$/;
const ADDRESS_PART = /\.(host|hostname|Host|Hostname|netloc)$/;
const STOPS = /^(abort|halt|fail|panic|notFound|redirect|error|Abort\w*|raise|throw|head)$/;

interface Check {
  at: Code;
  /** The `if` that acts on it. */
  decision?: Code;
}

/** A function of the project's own that is asked about a value in a condition is taken for a validator. */
const isOwnFunction = (call: Code) =>
  functionOf(call) !== undefined ||
  (!call.subject &&
    call.parent?.kind !== "assign" &&
    call.parent?.kind !== "await" &&
    !/^(len|str|String|Boolean|open)$/.test(call.name));

function isTest(node: Code): boolean {
  if (node.kind === "member") return ADDRESS_PART.test(`.${node.name}`);
  if (node.kind === "index") return keyOf(node.value) === undefined;
  if (node.kind === "call") {
    const name = words(node.name);
    const isWeak = /start|end|prefix|suffix/.test(name) && node.args.some((arg) => WEAK_AFFIX.test(sketch(arg)));
    return !isWeak && !PROVES_NOTHING.test(name) && (TESTS.test(name) || VALIDATES.test(name) || isOwnFunction(node));
  }
  if (/^(in|not in|=~|!~)$/.test(node.tokens)) return true;
  const isEmptiness = node.args.some(
    (arg) => arg.kind === "literal" || sketch(arg) === "" || /^https?:?$/.test(sketch(arg)),
  );
  return /^[!=]==?$/.test(node.tokens) && !isEmptiness && !node.args.some(({ tokens }) => tokens === "typeof");
}

function operandsOf(test: Code): (Code | undefined)[] {
  if (test.kind === "index") return [test.value];
  // `query.host` is a field of its own, and only a parsed address has a host.
  if (test.kind === "member")
    return test.subject && resolved(test.subject).kind === "call" && /url|uri/i.test(resolved(test.subject).text)
      ? [test.subject]
      : [];
  // In `"next" in request.args` the request is searched, not tested, but in `".." in name` the name is.
  if (test.tokens.endsWith("in") && test.args[0] && /^\w+$/.test(sketch(test.args[0]).replace(HOLE, "."))) return [];
  return [test.subject, ...test.args];
}

/** The tests in a condition, with those whose result it reads from a variable. */
function testsIn(decision: Code): Code[] {
  const condition = decision.subject?.all("name") ?? [];
  const stored = condition
    .filter((name) => chainOf(name) === name)
    .flatMap((name) => bindingsOf(name).at(-1)?.value ?? []);
  return [
    decision.subject,
    ...stored.filter(({ kind, start, end }) => kind !== "function" && end - start < 300),
  ].flatMap((part) => part?.all("call", "binary", "index", "member").filter(isTest) ?? []);
}

/** For each function, the checks in it by the path of the value that they test. */
const checksIn = memoized((file: CodeFile) => {
  const checks = new Map<Code | undefined, Map<string, Check[]>>();
  const note = (check: Check, operands: (Code | undefined)[]) => {
    const byPath = remembered(checks, check.at.enclosing("function"), () => new Map<string, Check[]>());
    for (const { path } of operands.flatMap((operand) =>
      operand ? trace((operand.kind === "pair" && operand.value) || operand, {}) : [],
    )) {
      // Testing `url.hostname` tests the address.
      const whole = path
        .join(".")
        .replace(ADDRESS_PART, "")
        .replace(/\.(origin|pathname|Path|parents?)$/, "");
      for (const tested of new Set([path.join("."), whole]))
        byPath.set(tested, [...(byPath.get(tested) ?? []).slice(0, 20), check]);
    }
  };
  const switches = file
    .all("other")
    .filter(({ type }) => /^(expression_)?switch_(statement|expression)$|^(case|match_statement)$/.test(type));
  for (const decision of file.root.all("if", "choice")) {
    for (const at of testsIn(decision)) note({ at, decision }, operandsOf(at));
  }
  // `matches(value) or abort(400)`, and Python's `assert`.
  for (const guard of file.root
    .all("binary", "other")
    .filter(({ isStatement, tokens }) => isStatement && /^(or|\|\||assert)$/.test(tokens))) {
    for (const at of guard.children[0]?.all("call", "binary").filter(isTest) ?? []) note({ at }, operandsOf(at));
  }
  for (const decision of switches) note({ at: decision, decision }, [decision.children[0]]);
  for (const at of file.all("call")) {
    const name = words(at.name);
    if (VALIDATES.test(name) && !PROVES_NOTHING.test(name))
      note(
        { at },
        at.args.flatMap((arg) => (arg.kind === "call" ? [arg.subject, ...arg.args] : arg)),
      );
  }
  return checks;
});

/** Whether failing the test leaves the function or replaces the value. */
const divertsFlow = memoized(
  (decision: Code) =>
    decision.all("exit", "assign").length > 0 || decision.all("call").some(({ name }) => STOPS.test(name)),
);

/** Whether the code has tested the value, against a list, a pattern or a validator, before this use of it. */
export function isChecked({ path }: Taint, use: Code): boolean {
  const covers = ({ at, decision }: Check) =>
    !at.contains(use) && (decision?.contains(use) || (at.start < use.start && (!decision || divertsFlow(decision))));
  const scopes = [undefined, ...use.ancestors().filter(({ kind }) => kind === "function")];
  return scopes.some((scope) => checksIn(use.file).get(scope)?.get(path.join("."))?.some(covers));
}
