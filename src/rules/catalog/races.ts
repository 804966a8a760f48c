import { bindingsOf } from "../code/bindings.ts";
import { type Code, type CodeFile, memoized } from "../code/code.ts";
import { asWords, wordsOf } from "../code/cues.ts";
import { chainOf, is, names, rootOf } from "../code/names.ts";
import { excerpt, type Hit, type Rule } from "../rule.ts";

const TESTS_FILE =
  "existsSync (fs|promises).(access|stat)(Sync)? pathExists os.path.(exists|isfile|lexists) os.access os.(Stat|Lstat) File.(exist|exists|file) Files.(exists|notExists) exists is_file";
const EXISTS = names(TESTS_FILE);
const MAKES_FILE =
  "writeFile(Sync)? createWriteStream openSync ^open os.(Create|WriteFile|OpenFile) ioutil.WriteFile ^File.(write|open) FileUtils.touch Files.(write*|newBufferedWriter|newOutputStream) File(Writer|OutputStream) write_(text|bytes) touch";
const CREATES = names(MAKES_FILE);
const EXCLUSIVE = /O_EXCL|File::EXCL|CREATE_NEW|["'](wx|ax|x)[b+]?["']|exist_ok=False/;
const SERIALISED = /for.?update|lock[!(.\s]|with_lock|Lock\b|mutex|synchronized|serializable|@Version|version\b/i;
const READS = /^(find|get|load|fetch|first|query|select|one|take|scan|count|hget)/i;
const WRITES = /^(update|save|set$|hset|put|commit|decrement|increment|exec|query|create|insert)/i;
const QUANTITY =
  /balance|stock|credit|quantity|qty|seat|remaining|available|inventory|funds|quota|uses|capacity|points|left|amount|count|spots|slots|tickets|redeemed|used|claimed/i;

const isSerialised = memoized(
  (fn: Code) => SERIALISED.test(fn.text) || fn.decorators.some(({ text }) => SERIALISED.test(text)),
);
const pathIn = (call: Code) => (call.args[0] && !/^write_|^touch$/.test(call.name) ? call.args[0] : call.subject)?.text;

/** A file is tested for, and then created by a call that would also overwrite it. */
function fileRaces(fn: Code): Hit[] {
  const tests = new Map(
    fn
      .all("call")
      .filter((call) => is(call, EXISTS) && call.enclosing("if")?.body?.contains(call) !== true)
      .map((call) => [pathIn(call), call]),
  );
  if (tests.size === 0 || EXCLUSIVE.test(fn.text) || /flock|mutex|\.Lock\(|synchronized/i.test(fn.text)) return [];
  return fn.all("call").flatMap((at) => {
    const test = tests.get(pathIn(at));
    const writes = is(at, CREATES) && (!/^open/.test(at.name) || /["'][wa]b?\+?["']/.test(at.args[1]?.text ?? ""));
    // Filling a cache or writing a default is harmless twice. Refusing to go on, or taking a lock, claims the file.
    const claims = (test?.enclosing("if")?.all("exit").length ?? 0) > 0 || /lock|pid/i.test(pathIn(at) ?? "");
    const reads = /read|load/i.test(test?.enclosing("if")?.body?.text ?? "");
    return test && test.start < at.start && writes && claims && !reads
      ? [
          {
            at,
            trail: [test],
            message: `Another process can create the file between ${excerpt(test)} on line ${test.line} and this write.`,
          },
        ]
      : [];
  });
}

/** The query that a variable was filled from. Go passes the variable to it. */
function loadOf(use: Code, fn: Code): Code | undefined {
  const variable = rootOf(use);
  const loads = (node: Code | undefined) =>
    node
      ?.all("call")
      .find(
        ({ name, subject, args }) =>
          READS.test(name) &&
          (subject || args.length > 1) &&
          !/^(req|request|params|c|r)$/.test(rootOf(subject ?? node).name),
      );
  const bound = bindingsOf(variable)
    .map(({ value }) => loads(value))
    .find(Boolean);
  return (
    bound ??
    fn
      .all("call")
      .find(
        ({ name, args, end }) =>
          end < use.start &&
          /^(Scan|First|Take|Get)/.test(name) &&
          args.some((arg) => rootOf(arg).name === variable.name),
      )
  );
}

/** A stored quantity is read, tested, and written back with nothing to stop a second request in between. */
function recordRaces(fn: Code): Hit[] {
  const decision = fn.all("if").flatMap(({ subject }) => {
    const compared =
      subject
        ?.all("binary")
        .filter(({ tokens }) => /^([<>]=?|===?)$/.test(tokens))
        .flatMap(({ args }) => args) ?? [];
    const flags = subject?.all("member", "call").filter(({ name }) => /redeemed|used|claimed/i.test(name)) ?? [];
    return [...compared.flatMap((side) => side.all("member", "call", "name", "index")), ...flags].filter(
      (read) =>
        read === chainOf(read) &&
        QUANTITY.test(read.name || read.text) &&
        !(read.kind === "name" && /count|left|amount/i.test(read.name)),
    );
  });
  if (decision.length === 0 || isSerialised(fn.ancestors().findLast(({ kind }) => kind === "function") ?? fn))
    return [];
  for (const read of decision.slice(0, 10)) {
    const load = loadOf(read, fn);
    const field = (QUANTITY.exec(read.name || read.text)?.[0] ?? "").toLowerCase();
    const at = load && fn.all("call").find((call) => call.start > read.end && WRITES.test(call.name) && call.subject);
    if (!at) continue;
    const write = chainOf(at);
    const between = fn.file.text.slice(read.end, write.end).slice(-1000);
    const changesField = new RegExp(
      String.raw`${field}\w*["'\])]*\s*([-+:]|=(?!=))|(set|crement!?\(:)\w*${field}`,
      "i",
    ).test(between);
    const condition = String.raw`${field}\w*["']?(\s*[<>]|__[gl]t|:\s*\{\s*\$?[gl]t|, ["'][<>])|where[^}"')]*${field}`;
    const isConditional = new RegExp(condition, "i").test(write.text);
    if (changesField && !isConditional)
      return [
        {
          at,
          trail: [load, read],
          message: `${excerpt(read)} is tested on line ${read.line} and written here. Two requests at once can both pass the test.`,
        },
      ];
  }
  return [];
}

const CUES = [
  { reaches: [...wordsOf(TESTS_FILE), ...wordsOf(MAKES_FILE)] },
  { holds: [QUANTITY, new RegExp(String.raw`\.\s*${asWords(WRITES).source}`, "i"), asWords(READS)] },
];

export const toctou: Rule = {
  title: "A check and the action that relies on it can be raced",
  cwe: 367,
  severity: "warning",
  certain: false,
  help: "A stored balance or count is read, tested and written back with no lock, or a file is tested for and then created. Two callers can both pass the test.",
  remedy: "Put the condition in the write, lock the row, or create the file exclusively.",
  cues: () => CUES,
  isLocal: true,
  inCode: (file: CodeFile) =>
    file
      .all("function")
      .flatMap((fn) => [...fileRaces(fn), ...recordRaces(fn)].filter(({ at }) => at.enclosing("function") === fn)),
};
