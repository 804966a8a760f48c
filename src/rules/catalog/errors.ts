import { type Code, type CodeFile, type Language, memoized } from "../code/code.ts";
import { is, names } from "../code/names.ts";
import { excerpt, type Rule } from "../rule.ts";

const CATCHES_ALL = /^\(?(final )?((Base|Runtime|IO|SQL)?Exception|Throwable|StandardError)\b|\bException\b/;
const EXPECTED_IN_JAVA =
  /Interrupted|NumberFormat|NoSuch|NotFound|Unsupported|Parse|Security|IllegalA|\b(ignored?|expected|unused|_)$/;
/** Failing to tidy up, or to read something optional, is usually of no interest. */
const BEST_EFFORT =
  /^(close|Close|quit|destroy|dispose|cancel|abort|disconnect|shutdown|kill|terminate|release|rollback|Rollback|unlink|rm|require|import|parse|stat|access|play|focus|flush|end|send_?beacon)(Sync)?$|^[A-Z]\w*$/;
const RETURNS_ERROR = names("json.Unmarshal os.(WriteFile|Rename) Begin*.Commit");
const MUST_SUCCEED =
  /^(Exec|ExecContext|Commit|Save|Create|Update|Delete|Insert|WriteFile|Rename|Unmarshal|Charge|Publish|Send|Store|Persist)([A-Z]\w*)?$/;

const isExplained = (node: Code) => {
  const { file, line, endLine } = node;
  return commentsByLine(file).some(
    line - (node.kind === "catch" ? 0 : 1),
    endLine + (file.language === "ruby" ? 1 : 0),
  );
};

const commentsByLine = memoized((file: CodeFile) => {
  const lines = new Set(
    file.all("comment").flatMap(({ line, text }) => (/\b(TODO|FIXME|noqa|nosec|pylint)\b/.test(text) ? [] : line)),
  );
  return {
    some: (from: number, to: number) =>
      Array.from({ length: to - from + 1 }, (_, offset) => from + offset).some((line) => lines.has(line)),
  };
});

const doesNothing = (body: Code | undefined) =>
  !body ||
  (body.kind === "block"
    ? body.children.every(doesNothing)
    : /^(pass|\.\.\.|nil|undefined|continue;?|return ([tT]rue|\{ *"?(ok|success)"?: [tT]rue *\});?)$/.test(body.text));

function swallows(at: Code): boolean {
  const caught = at.subject?.text ?? "";
  const { language } = at.file;
  const isBroad =
    language === "javascript" ||
    (language === "java" ? !EXPECTED_IN_JAVA.test(caught) : !caught || CATCHES_ALL.test(caught));
  if (!isBroad || !doesNothing(at.body) || isExplained(at) || at.parent?.child("else_clause")) return false;
  const attempt = at.parent?.all("call", "import", "exit").filter(({ end }) => end <= at.start) ?? [];
  // With a `return` in it, the attempt is one of several, and the code below is the fallback.
  const hasFallback = attempt.some(({ kind }) => kind !== "call") && !at.text.includes("return");
  return !hasFallback && attempt.some(({ name }) => !BEST_EFFORT.test(name)) && !isCleanUp(at);
}

const isCleanUp = (at: Code) =>
  /^(__del__|close|dispose|destroy|finalize)|quiet|silent|safe|^try/i.test(at.enclosing("function")?.name ?? "") ||
  at.ancestors().some(({ kind, type }) => kind === "catch" || /finally|ensure|defer/.test(type));

function isDroppedInGo(at: Code): boolean {
  if (at.kind === "if")
    return (
      /^err != nil$/.test(at.subject?.text ?? "") &&
      !at.child("alternative") &&
      (at.body?.children.length === 0 || returnsSuccess(at))
    );
  if (at.kind === "call") return at.isStatement && is(at, RETURNS_ERROR);
  const last = at.subject?.kind === "collection" ? at.subject.args.at(-1) : at.subject;
  return last?.text === "_" && at.value?.kind === "call" && MUST_SUCCEED.test(at.value.name);
}

const returnsSuccess = (at: Code) =>
  /^\{\s*return nil\s*\}$/.test(at.body?.text ?? "") &&
  at.enclosing("function")?.declaredType === "error" &&
  at.enclosing("function")?.name !== "";

const EMPTY_CATCH =
  /\bcatch\s*(\([^()]*\)\s*)?\{[\s{;]*(\}|\/\*|return|continue|undefined)|\.\s*catch\b|\bcatch\s*\([^()]*\(/;
const MAY_SWALLOW: Record<Language, RegExp> = {
  javascript: EMPTY_CATCH,
  java: EMPTY_CATCH,
  python: /\bexcept\b([^:]{300}|[^:]{0,300}:\s*(pass|\.\.\.|continue|return))/,
  ruby: /\brescue\b/,
  go: /err != nil\)?\s*\{[\s;]*(\/\*|(return nil\s*)?\})|\b_( [\w.*]+)?\s*:?=|\b(Unmarshal|WriteFile|Rename|Commit)\b/,
};

export const swallowedError: Rule = {
  title: "An error is swallowed",
  cwe: 390,
  severity: "warning",
  certain: true,
  help: "Every error is caught and nothing is done, so a failure looks like success. Narrow catches, clean-up, and handlers with a comment that says why are left alone.",
  remedy: "Handle it, log it or let it rise. If it does not matter, say why in a comment.",
  cues: ({ language }) => [{ holds: [MAY_SWALLOW[language]] }],
  isLocal: true,
  inCode(file) {
    const emptyHandlers = file
      .all("call")
      .filter(
        ({ name, args: [handler], subject }) =>
          name === "catch" &&
          handler?.kind === "function" &&
          doesNothing(handler.body) &&
          !BEST_EFFORT.test(subject?.name ?? "") &&
          subject?.kind === "call",
      );
    const modifiers = file
      .all("other")
      .filter(
        ({ type, children, isStatement }) =>
          type === "rescue_modifier" &&
          isStatement &&
          doesNothing(children[1]) &&
          !BEST_EFFORT.test(children[0]?.name ?? ""),
      );
    const dropped = file.language === "go" ? file.root.all("if", "assign", "call").filter(isDroppedInGo) : [];
    return [
      ...file.all("catch").filter(swallows),
      ...[...emptyHandlers, ...modifiers, ...dropped].filter((at) => !isExplained(at) && !isCleanUp(at)),
    ].map((at) => ({
      at,
      message: `${excerpt(at)} drops the error, and the code carries on as if nothing failed.`,
    }));
  },
};
