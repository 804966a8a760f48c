import { resolved } from "../code/bindings.ts";
import { type Code, memoized } from "../code/code.ts";
import type { Pattern } from "../code/cues.ts";
import { nextInChain } from "../code/names.ts";
import type { Outline } from "../outline/pieces.ts";
import { excerpt, type Hit, type Rule } from "../rule.ts";

/** The collection whose length the expression is, plus a constant. */
function asLength(node: Code | undefined): { of: string; plus: number } | undefined {
  if (!node) return undefined;
  const { kind, name, subject, args } = resolved(node);
  if (kind === "binary") {
    const { base, plus } = offset(resolved(node));
    const length = base.kind === "binary" ? undefined : asLength(base);
    return length && { ...length, plus: length.plus + plus };
  }
  const of =
    name === "len" && kind === "call"
      ? args[0]
      : /^(length|size|count)$/.test(name) && args.length === 0
        ? subject
        : undefined;
  return of && { of: of.text, plus: 0 };
}

function offset(node: Code): { base: Code; plus: number } {
  const [left, right] = node.args;
  const isShift = node.kind === "binary" && /^[+-]$/.test(node.tokens) && left && /^\d+$/.test(right?.text ?? "");
  return isShift ? { base: left, plus: Number(node.tokens + right?.text) } : { base: node, plus: 0 };
}

/** Reads of one item. Writing one past the end is how JavaScript and Ruby append. */
function readsIn(scope: Code): { at: Code; of: string; index: Code }[] {
  return scope.all("index", "call").flatMap((at) => {
    const index =
      at.kind === "call"
        ? /^(get|charAt|charCodeAt)$/.test(at.name) && at.file.language !== "python"
          ? at.args[0]
          : undefined
        : at.value;
    const appends =
      at.parent?.kind === "assign" && at.parent.subject === at && /javascript|ruby/.test(at.file.language);
    const isSlice = at.type === "slice_expression" || (at.kind === "index" && at.children.length > 2);
    return index && at.subject && !appends && !isSlice ? [{ at, of: at.subject.text, index }] : [];
  });
}

/** A loop whose counter ends at a collection's length, plus `last`. */
interface Count {
  at: Code;
  counter: string | undefined;
  of: string;
  last: number;
}

function countOf(loop: Code): Count | undefined {
  const counted = (counter: Code | undefined, bound: Code | undefined, inclusive: boolean) => {
    const length = asLength(bound);
    return length && { at: loop, counter: counter?.text, of: length.of, last: length.plus - (inclusive ? 0 : 1) };
  };
  const range = loop.kind === "call" ? loop.subject : loop.value;
  const counter = loop.kind === "call" ? loop.args.at(-1)?.args[0] : loop.subject;
  if (loop.name === "upto") return counted(counter, loop.args[0], true);
  if (range?.type === "range") return counted(counter, range.args[1], range.tokens === "..");
  if (range?.name === "range")
    return range.args.length < 3 ? counted(counter, range.args.at(-1), false) : counted(counter, range.args[0], true);
  const header = loop.child("for_clause") ?? loop;
  const test = header.child("condition", "binary_expression");
  if (test && /^<=?$/.test(test.tokens)) return counted(test.args[0], test.args[1], test.tokens === "<=");
  // Counting down, the first value is the highest.
  const start = header.child("initializer", "init")?.all("assign")[0];
  return test && /^>=?$/.test(test.tokens) ? counted(start?.subject, start?.value, true) : undefined;
}

function overrun({ at, counter, of, last }: Count): Hit | undefined {
  const scope = at.type === "for_in_clause" ? at.parent : (at.body ?? at.args.at(-1));
  if (!scope || !counter) return undefined;
  const read = readsIn(scope).find(
    (each) => each.of === of && offset(each.index).base.text === counter && last + offset(each.index).plus >= 0,
  );
  if (!read) return undefined;
  const testsCounter = scope
    .all("binary")
    .some(({ tokens, args }) => /[<>=]/.test(tokens) && args.some((arg) => offset(arg).base.text === counter));
  // Looking one ahead is fine when walking in pairs, or where another test has ruled out the last item.
  const looksAhead =
    last < 0 &&
    (/[+-]= *([2-9]|[a-z])/i.test(at.text.slice(0, scope.start - at.start)) ||
      at.contains(read.at.enclosing("if", "choice") ?? at.file.root));
  const isHarmless =
    last < 0 &&
    /javascript|ruby/.test(at.file.language) &&
    !nextInChain(read.at) &&
    !/^[-+*/]$/.test(read.at.parent?.tokens ?? "");
  if (testsCounter || looksAhead || isHarmless || scope.all("catch").length > 0) return undefined;
  return {
    at: read.at.line - at.line <= 3 ? read.at : at,
    trail: [at],
    message: `The loop on line ${at.line} runs one step too far: ${excerpt(read.at)} reads past the end of \`${of}\`.`,
  };
}

const mayGrow = memoized(({ text }: Code) => /append|push|add|insert|extend|concat|<<|\+=|--|-=/.test(text));

const MEASURES = /\blen\b|\.\s*(length|size|count)\b/;
const MEASURED = /\blen\s*\(\s*.*|\.(?=(length|size|count)\b)(?<=(\w+|[)\]])[!?&]?\s*\.)/g;
const READ = /(\b\w+|[)\]])(?=[!?]?\.?\[|[!?&]?\s*\.(get|charAt|charCodeAt)\b)/g;

/** Finds a read from something whose length the file takes. Both are known by their last word or bracket. */
function readsMeasured({ pieces }: Outline): Pattern {
  const lengths = pieces.flatMap(({ code }) => (MEASURES.test(code) ? [...code.matchAll(MEASURED)] : []));
  const measured = new Set(lengths.flatMap((match) => match[2] ?? match[0].match(/\w+|[)\]]/g) ?? []));
  return { test: (code) => code.match(READ)?.some((each) => measured.has(each)) ?? false };
}

export const offByOne: Rule = {
  title: "An index runs past the end",
  cwe: 193,
  severity: "warning",
  certain: true,
  help: "A collection is read at its own length, directly or by a loop's counter. The last item is at the length less one.",
  remedy: "Stop the loop one step earlier, or subtract one.",
  cues: (file) => [{ reaches: [MEASURES], holds: [readsMeasured(file)] }],
  isLocal: true,
  inCode(file) {
    const loops = [...file.all("loop"), ...file.all("call").filter(({ name }) => /^(each|map|upto)$/.test(name))];
    // A length kept in a variable may date from before an append, and a map may have its size as a key.
    const direct = readsIn(file.root).filter(
      ({ of, index, at }) =>
        (index.kind !== "name" || !mayGrow(at.enclosing("function") ?? file.root)) &&
        asLength(index)?.of === of &&
        asLength(index)?.plus === 0 &&
        !(at.parent?.kind === "assign" && at.parent.subject === at),
    );
    return [
      ...loops.flatMap((loop) => countOf(loop) ?? []).flatMap((count) => overrun(count) ?? []),
      ...direct.map(({ at, of }) => ({ at, message: `${excerpt(at)} reads one past the end of \`${of}\`.` })),
    ];
  },
};
