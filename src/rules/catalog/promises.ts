import { addTo } from "../../core/collections.ts";
import type { Hit as Match } from "../../repo/tree.ts";
import type { Change } from "../change.ts";
import { bindingsOf, functionOf, resolved } from "../code/bindings.ts";
import { type Code, type CodeFile, type Language, memoized } from "../code/code.ts";
import { ANYWHERE, type Cue, wordsOf } from "../code/cues.ts";
import { meansModule } from "../code/imports.ts";
import { is, names, nextInChain, pathsOf, rootOf } from "../code/names.ts";
import { globOf } from "../code/parse.ts";
import { excerpt, type Hit, type Rule } from "../rule.ts";

const ASYNC_APIS = {
  javascript: `
    ^fetch ^fetch.(json|text) ^axios.(get|post|put|patch|delete) (Request|NextRequest).(json|text|formData)
    (fs/promises|fs.promises).(*File|readdir|stat|mkdir|rm|unlink|rename|access) argon2.(hash|verify)
    prisma.*.(find*|create*|update*|upsert|delete*|count)`,
  python: `
    ^asyncio.sleep (AsyncClient|AsyncSession).(get|post|put|delete|execute|commit|flush|refresh)
    (fastapi.)?Request.(json|body|form) ClientSession.(get|post).(json|text|read)`,
  withNoCallback: "(bcrypt|bcryptjs).(compare|hash)",
};
const RETURNS_PROMISE = { javascript: names(ASYNC_APIS.javascript), python: names(ASYNC_APIS.python) };
const TAKES_CALLBACK = names(ASYNC_APIS.withNoCallback);
const CUES = [{ reaches: [/\basync\b/] }, { reaches: wordsOf(Object.values(ASYNC_APIS).join(" ")) }];
const ON_PROMISE = /^(then|catch|finally|close|send|throw|cancel|abort|__\w+|cr_\w+)$/;
const ASYNC_EXPORTS = String.raw`^(export )?(async (function|def) \w+|const \w+ = async\b)`;

function isAsync(fn: Code | undefined): boolean {
  if (!fn || !/\basync\b/.test(fn.tokens) || fn.tokens.includes("*")) return false;
  // A generator is looped over, and a decorator may return anything.
  return (
    fn.file.language !== "python" ||
    !(/\byield\b/.test(fn.text) || fn.decorators.some(({ name }) => !/method$/.test(name)))
  );
}

function isPromise(call: Code): boolean {
  const callee = functionOf(call);
  if (callee) return isAsync(callee);
  if (call.file.language === "python")
    return is(call, RETURNS_PROMISE.python) && !/^(flask|requests)/.test(pathsOf(call).at(-1) ?? "");
  return is(call, RETURNS_PROMISE.javascript) || (is(call, TAKES_CALLBACK) && call.args.length === 2);
}

/** Whether the call may go to another of the repository's files. */
function isImported(call: Code): boolean {
  const module = /^(.+)\.\w+$/.exec(pathsOf(call)[1] ?? "")?.[1];
  const [binding] = bindingsOf(rootOf(call));
  const isModule = binding?.imported !== undefined || binding?.value?.name === "require";
  return isModule && module !== undefined && (call.file.language === "python" || /^[.@~]/.test(module));
}

const byName = memoized((matches: Match[]) => {
  const exports = new Map<string, Match[]>();
  for (const match of matches) addTo(exports, /(?:function|def|const) (\w+)/.exec(match.text)?.[1] ?? "", match);
  return exports;
});
const asyncExports = async (change: Change, language: Language) =>
  byName(await change.search(ASYNC_EXPORTS, globOf(language)));

const cuesWith = memoized((exports: Map<string, Match[]>): Cue[] =>
  exports.size > 0 ? [...CUES, { reaches: [new RegExp(String.raw`\b(${[...exports.keys()].join("|")})\b`)] }] : CUES,
);
const hasPromises = (language: Language) => language === "javascript" || language === "python";

async function isAsyncElsewhere(call: Code, change: Change): Promise<boolean> {
  const [, module = "", name = ""] = /^(.+)\.(\w+)$/.exec(pathsOf(call)[1] ?? "") ?? [];
  const home = (await asyncExports(change, call.file.language))
    .get(name)
    ?.find(({ path }) => meansModule(module, call.file, path));
  const functions = home && (await change.head.code(home.path))?.all("function");
  return isAsync(functions?.find(({ line }) => line === home?.line));
}

/** How the expression is used as if it were the result already. */
function misuse(use: Code): string | undefined {
  const { parent } = use;
  const next = nextInChain(use);
  if (next) {
    const isPrismaRelation = next.kind === "call" && is(next, /prisma\./);
    return ON_PROMISE.test(next.name) || isPrismaRelation ? undefined : "is read as if it were the result";
  }
  if (!parent) return undefined;
  const isNegated = parent.kind === "unary" && /^(!|not)$/.test(parent.tokens);
  const isCondition = (parent.kind === "if" || parent.kind === "choice") && parent.subject === use;
  const isOperand = /^(&&|and)$/.test(parent.tokens) && (parent.args[0] === use || parent.parent?.subject === parent);
  if (isNegated || isCondition || isOperand) return "is tested, and is always truthy";
  if (parent.kind === "binary" && /^([<>]=?|[-+*/])$/.test(parent.tokens)) return "is computed with";
  if (parent.value !== use) return undefined;
  if (parent.subject?.type === "object_pattern" && parent.kind === "assign") return "is destructured";
  return parent.type.startsWith("for_") && !/await|async/.test(parent.tokens) ? "is looped over" : undefined;
}

function dropped(call: Code): string | undefined {
  if (call.file.language === "python" || is(call, /prisma\./)) return "is dropped, so it never runs";
  // JavaScript often starts work in the background on purpose, with its own error handling.
  const handlesErrors = (functionOf(call)?.all("catch").length ?? 0) > 0;
  const isWaitedFor = isAsync(call.enclosing("function")) && !handlesErrors;
  return isWaitedFor ? "is dropped, so the function goes on before it ends and never sees it fail" : undefined;
}

/** The grammar reads `await f<T>()` as a call of `await f`. */
const isAwaited = ({ parent, subject, name }: Code) =>
  parent?.kind === "await" || (subject?.kind === "await" && name === "");

function unawaited(file: CodeFile): Hit[] {
  const calls = new Set(
    file
      .all("call")
      .filter(
        (call) =>
          !isAwaited(call) &&
          call.type === (file.language === "python" ? "call" : "call_expression") &&
          (isPromise(call) || isImported(call)),
      ),
  );
  const holders = new Set([...calls].map(({ parent }) => parent?.kind === "assign" && parent.subject?.name));
  const hits = new Map<Code, Hit>();
  for (const use of [...calls, ...file.all("name").filter(({ name }) => holders.has(name))]) {
    const at = resolved(use);
    if (!calls.has(at) || hits.has(at) || at.enclosing("function") !== use.enclosing("function")) continue;
    const how = use === at && at.isStatement ? dropped(at) : misuse(use);
    if (!how) continue;
    hits.set(at, {
      at,
      trail: [use],
      message: `${excerpt(at)} gives a promise, which ${how}${use.line === at.line ? "" : ` on line ${use.line}`}.`,
      provided: isPromise(at) ? undefined : (change) => isAsyncElsewhere(at, change),
      doubtful: at.isStatement && file.language === "javascript",
    });
  }
  return [...hits.values()];
}

export const missingAwait: Rule = {
  title: "A promise is used without await",
  severity: "warning",
  certain: true,
  help: "The result of one of the repository's async functions, or of a well-known async API, is tested, read or dropped with no `await`. An async callback to `forEach` or `filter` is reported too.",
  remedy: "Await it. Mark work that is meant to run in the background with `void`, or make it a task.",
  async cues({ language }, change) {
    if (!hasPromises(language)) return [];
    // For a few files, parsing what they touch costs less than a search of the repository.
    return change.files.length < 20 ? ANYWHERE : cuesWith(await asyncExports(change, language));
  },
  isLocal: true,
  inCode(file) {
    if (!hasPromises(file.language)) return [];
    const callbacks = file
      .all("call")
      .filter(({ name, args }) => /^(forEach|filter|some|every)$/.test(name) && isAsync(args[0]));
    return [
      ...unawaited(file),
      ...callbacks.map((at) => ({ at, message: `\`${at.name}\` does not wait for an async callback.` })),
    ];
  },
};
