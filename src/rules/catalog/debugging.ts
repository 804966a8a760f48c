import { matcher } from "../../core/paths.ts";
import { bindingsOf } from "../code/bindings.ts";
import { type Code, type CodeFile, memoized } from "../code/code.ts";
import { cuesFor, wordsOf } from "../code/cues.ts";
import { callsNamed, is, names } from "../code/names.ts";
import { routeAround } from "../code/routes.ts";
import { sketch } from "../code/values.ts";
import { excerpt, type Hit, type Rule } from "../rule.ts";

const STOPPERS = "^breakpoint (pdb|ipdb|pudb).set_trace binding.(pry|irb|break) ^(byebug|debugger) spew.Dump";
const PRINTERS =
  "^console.(log|debug|dir|trace|table) ^(print|println|pprint|pprint.pprint|puts) ^fmt.Print* System.(out|err).print*";
const SHORT_PRINTERS = "^(p|pp|ap)";
const BREAKPOINT = names(STOPPERS);
const PRINTS = names(`${PRINTERS} ${SHORT_PRINTERS}`);
const [SHORT_NAME] = wordsOf(SHORT_PRINTERS) as [RegExp];
const PRINT_CUES = [
  ...cuesFor(`${STOPPERS} ${PRINTERS}`),
  { holds: [new RegExp(String.raw`(?<!\.)${SHORT_NAME.source}\(`)] },
];
const DEBUG_WORDS = /^\W*(debug|dbg|here|xxx|wtf|got here|test(ing)?\W*$)\b|^(>>>|###|\*\*\*|!!!)|\bDEBUG\b/i;
const isScript = matcher(
  "scripts script bin cmd cli tools tasks commands management seeds seed.* seeds.* *.rake cli.* *.config.* main.* __main__.py setup.py *log* migrations".split(
    " ",
  ),
);
const isServiceCode = matcher(
  "services service controllers handlers routes api components models views.py app".split(" "),
);

const printsOnPurpose = memoized(
  ({ path, text }: CodeFile) =>
    isScript(path) ||
    /^#!|^package main$|__name__ == |static void main|process\.argv|\b(argparse|click|typer|commander|OptionParser|cobra)\b/m.test(
      text,
    ),
);
const hasLogger = memoized(({ text }: CodeFile) =>
  /\b(logger|log|logging|slog)\.(info|warn|warning|error|debug|getLogger)\w*\(?/i.test(text),
);

const printCount = memoized((file: CodeFile) => callsNamed(file, PRINTS).length);

function isLeftOver(call: Code): boolean {
  const { file, args } = call;
  if (args.some(({ name }) => name === "file") || (!call.subject && bindingsOf(call).some(({ imported }) => !imported)))
    return false;
  const fn = call.enclosing("function");
  const isAskedFor = call
    .ancestors()
    .some(({ kind, subject }) => kind === "if" && /debug|verbose|trace|dev/i.test(subject?.text ?? ""));
  if (
    isAskedFor ||
    /print|dump|debug|log|show|report|display|usage|help/i.test(fn?.name ?? "") ||
    call.enclosing("call")?.name === "listen"
  )
    return false;
  if (args[0] && DEBUG_WORDS.test(sketch(args[0]))) return true;
  if (printsOnPurpose(file) || call.enclosing("catch") || !fn || !call.isStatement) return false;
  const showsValue = args.some((arg) => arg.kind !== "string" || arg.args.some(({ kind }) => kind !== "text"));
  // A label and a value is how people debug. A sentence may be meant for the user.
  const isDump =
    (
      args
        .map((arg) => sketch(arg))
        .join(" ")
        .replace(/%[+#]?\w|\\n/g, "")
        .match(/[a-z]+/gi) ?? []
    ).length <= 2;
  return (
    showsValue &&
    (routeAround(call) !== undefined ||
      hasLogger(file) ||
      (isDump && (printCount(file) <= 2 || isServiceCode(file.path))))
  );
}

export const debugLog: Rule = {
  title: "Debugging code is left in",
  cwe: 489,
  severity: "note",
  certain: true,
  help: "A breakpoint, a print that calls itself debugging, a stray dump of a value, or a print of values in a handler or a file that has a logger. Scripts and command-line code are left alone.",
  remedy: "Remove it, or use the project's logger.",
  cues: ({ language }) => (language === "ruby" ? [...PRINT_CUES, { holds: [SHORT_NAME] }] : PRINT_CUES),
  inCode(file) {
    const breakpoints = [
      ...file.all("other").filter(({ type }) => type === "debugger_statement"),
      ...file.root.all("call", "name").filter((at) => at.isStatement && is(at, BREAKPOINT)),
    ];
    return [
      ...breakpoints.map(
        (at): Hit => ({ at, severity: "warning", message: `${excerpt(at)} stops or dumps the running program.` }),
      ),
      ...callsNamed(file, PRINTS)
        .filter(isLeftOver)
        .map((at) => ({ at, message: `${excerpt(at)} writes to the console in production.` })),
    ];
  },
};
