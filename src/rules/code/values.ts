import { bindingsOf, resolved } from "./bindings.ts";
import { type Code, type CodeFile, memoized } from "./code.ts";
import { is, names } from "./names.ts";

/** Stands for a value that is not known, in the sketch of a string. */
export const HOLE = "\uFFFC";
const MAX_SKETCH_LENGTH = 2000;

export type Part = Code | string;

const FORMATS_FIRST_ARGUMENT = names("fmt.Sprintf (String|util|MessageFormat).format ^(format|sprintf)");
const JOINS_PATHS = names("(path|filepath|posix|File|Rails.root).(join|Join|resolve) Paths.get Path.of url.JoinPath");
const RESOLVES_URL = names("^URL url.URL");
const PLACEHOLDER = /%(?:\(\w+\))?[-+#\d.]*[a-z]|\{\w*\}/;

/** The pieces that a string is built from, in order. Undefined if the node builds none. */
export const partsOf = memoized((node: Code): Part[] | undefined => {
  const { kind, args, subject, name, tokens } = node;
  const [first, ...rest] = args;
  if (kind === "string") return args;
  if (kind === "name") {
    const bindings = bindingsOf(node);
    const grows = bindings.some(({ adds }) => adds) && bindings.every(({ parameter }) => !parameter);
    return grows ? bindings.flatMap(({ value }) => value ?? []) : undefined;
  }
  if (kind === "binary" && tokens === "+") return args;
  if (kind === "binary" && tokens === "/" && first && /python|ruby/.test(node.file.language))
    return [first, "/", ...rest];
  if (kind === "binary" && tokens === "%" && first) return formatted(first, rest.flatMap(itemsOf));
  if (kind !== "call") return undefined;
  if (is(node, FORMATS_FIRST_ARGUMENT) && first) return formatted(first, rest);
  if (is(node, JOINS_PATHS)) return args.flatMap((arg, position) => (position > 0 ? ["/", arg] : [arg]));
  // An absolute address wins over the base that it is resolved against.
  if (is(node, RESOLVES_URL) && first) return [first];
  if (/^format(ted)?$/.test(name) && subject) return formatted(subject, args.flatMap(itemsOf));
  if (/^(concat|append)$/.test(name)) return subject ? [subject, ...args] : args;
  if (/^join$/i.test(name))
    return [subject ?? [], args].flat().flatMap((item) => (item.kind === "string" ? [] : itemsOf(item)));
  return undefined;
});

function itemsOf(node: Code): Code[] {
  if (node.kind === "pair") return node.value ? [node.value] : [];
  const list = resolved(node);
  return list.kind === "collection"
    ? list.args.flatMap((item) => (item.kind === "pair" ? (item.value ?? []) : item))
    : [node];
}

function formatted(format: Code, values: Code[]): Part[] {
  const template = sketch(format).replaceAll("%%", "");
  const slots = template.match(new RegExp(PLACEHOLDER, "g")) ?? [];
  if (template.includes(HOLE) || slots.length !== values.length) return [format, ...values];
  // A numeric verb can only print a number.
  return template
    .split(PLACEHOLDER)
    .flatMap((text, at) => [text, /[df]$/.test(slots[at] ?? "") ? "0" : (values[at] ?? "")]);
}

/** A call that gives back the text that it was given, or as good as. */
function sameText({ kind, name, subject, args }: Code): Code[] | undefined {
  if (kind !== "call") return undefined;
  if (/^(StringBuilder|StringBuffer|dedent|text)$/.test(name)) return args.slice(0, 1);
  return subject && args.length === 0 && /^(toString|String|to_s|strip|trim|squish|freeze|getBytes)$/.test(name)
    ? [subject]
    : undefined;
}

const sketchesIn = memoized((_: CodeFile) => new Map<Code, string>());

/** The constant text of a value, with a `HOLE` for each part that is not known. */
export function sketch(part: Part, depth = 0): string {
  if (typeof part === "string") return part;
  if (part.kind === "text") return part.type === "simple_symbol" ? part.text.slice(1) : part.text;
  if (part.kind === "literal") return part.text;
  const sketches = sketchesIn(part.file);
  const known = sketches.get(part);
  if (known !== undefined || depth > 50) return known ?? HOLE;
  // Also ends a definition that refers to itself.
  sketches.set(part, HOLE);
  const value = resolved(part);
  const parts = partsOf(value) ?? sameText(value) ?? (value === part ? [HOLE] : [value]);
  const text = parts
    .map((inner) => sketch(inner, depth + 1))
    .join("")
    .slice(0, MAX_SKETCH_LENGTH);
  sketches.set(part, text);
  return text;
}

/** The value given for a key, as a keyword argument or in an options object. */
export function optionOf(node: Code, key: RegExp): Code | undefined {
  const entries = node.args.flatMap((arg) =>
    resolved(arg).kind === "collection"
      ? resolved(arg).args
      : arg.kind === "pair" || node.kind === "collection"
        ? [arg]
        : [],
  );
  const entry = entries.find(
    ({ name, kind, type }) => (kind === "pair" || type.startsWith("shorthand")) && key.test(name),
  );
  return entry?.value ?? entry;
}

/** A place that gives a named setting a value: a key, an assignment, a setter or a header. */
export interface Setting {
  at: Code;
  name: string;
  value: Code;
}

export const settingsIn = memoized(({ root }: CodeFile): Setting[] =>
  root.all("pair", "assign", "call").flatMap((at) => {
    const [first, second] = at.args;
    if (at.kind === "call") {
      const named = first?.kind === "string" && second;
      return named ? [{ at, name: sketch(first), value: second }] : first ? [{ at, name: at.name, value: first }] : [];
    }
    const target = at.subject?.kind === "index" && at.subject.value ? sketch(at.subject.value) : at.subject?.name;
    return at.value ? [{ at, name: target ?? at.name, value: at.value }] : [];
  }),
);

/** Code that drops a safeguard only when asked to is offering an option. */
export const isOptional = (at: Code) =>
  at.ancestors().some(({ kind, type }) => kind === "if" || kind === "choice" || /case|when/.test(type));
