import { addTo } from "../../core/collections.ts";
import { bindingsOf, declaredTypeOf, isOwnField } from "./bindings.ts";
import { type Code, type CodeFile, memoized } from "./code.ts";
import { loadedModule } from "./imports.ts";

const MAX_HOPS = 5;
const MAX_PATH_LENGTH = 160;

/**
 * A pattern for the end of a dotted path. Choices are separated by white space, `*` is any part of one name, `(a|b)`
 * and `?` are as in a regular expression, and a leading `^` ties a choice to the start of the path.
 */
export function names(patterns: string): RegExp {
  const choices = patterns.trim().replace(/[.$]/g, "\\$&").replaceAll("*", "[\\w$]*").split(/\s+/);
  return new RegExp(`(?:^|[./])(?:${choices.join("|")})$`, "m");
}

const join = (start: string, end = "") => (start && end ? `${start}.${end}`.slice(-MAX_PATH_LENGTH) : start || end);

/** The constant key in `a["key"]`. */
export function keyOf(node: Code | undefined): string | undefined {
  const text = node?.kind === "string" && node.args.length === 1 ? node.args[0] : node;
  return text?.kind === "text" ? text.text.replace(/^:/, "") : undefined;
}

function pathOf(node: Code | undefined, hops: number, byType: boolean): string {
  if (!node) return "";
  const below = (inner: Code | undefined) => pathOf(inner, hops, byType);
  if (node.kind === "await") return below(node.value);
  if (node.kind === "index") return join(below(node.subject), keyOf(node.value));
  if (node.kind === "collection") return node.name;
  if (node.kind !== "name" && node.kind !== "member" && node.kind !== "call") return "";
  if (node.name === "promisify") return below(node.args[0]);
  const origin = hops > 0 && (!node.subject || isOwnField(node)) && originOf(node, hops - 1, byType);
  if (origin) return origin;
  // Ruby's `Client.new` then reads as `new Client()` does.
  const name = node.name === "new" && node.file.language === "ruby" ? "" : node.name.replace(/[?!]$/, "");
  return node.subject ? join(below(node.subject) || "_", name) : name;
}

function originOf(node: Code, hops: number, byType: boolean): string | undefined {
  const module = loadedModule(node);
  if (module) return module.replace(/^node:/, "");
  const type = byType && /^\*?([\w.]+)/.exec(declaredTypeOf(node))?.[1];
  if (type && type !== "var") return type;
  const binding = bindingsOf(node).findLast(({ adds }) => !adds);
  if (binding?.imported) return join(binding.imported.module.replace(/^node:/, ""), binding.imported.name);
  const value = binding && pathOf(binding.value, hops, byType);
  return value ? join(value, binding.fields.join(".")) : undefined;
}

/**
 * The dotted paths that an expression goes by, with no brackets: as it is written, through imports and assignments,
 * and through declared types. After `const { exec: run } = require("child_process")`, `run()` is `child_process.exec`.
 */
export const pathsOf = memoized((node: Code) => {
  const written = pathOf(node, 0, false);
  const [byValue, byType] = [pathOf(node, MAX_HOPS, false), pathOf(node, MAX_HOPS, true)];
  return byValue === written && byType === written ? [written] : [...new Set([written, byValue, byType])];
});

export function is(node: Code | undefined, pattern: RegExp): boolean {
  return node !== undefined && pathsOf(node).some((path) => pattern.test(path));
}

const callsByPaths = memoized((file: CodeFile) => {
  const groups = new Map<string, Code[]>();
  for (const call of file.all("call")) addTo(groups, pathsOf(call).join("\n"), call);
  return { groups: [...groups.values()], paths: [...groups.keys()].join("\n") };
});

/** `pattern` is from `names`. */
export function callsNamed(file: CodeFile, pattern: RegExp): Code[] {
  const { groups, paths } = callsByPaths(file);
  return pattern.test(paths) ? groups.filter(([first]) => is(first, pattern)).flat() : [];
}

/** The leftmost part of a chain such as `a.b().c`. */
export function rootOf(node: Code): Code {
  const inner = node.kind === "await" ? node.value : /^(member|call|index)$/.test(node.kind) && node.subject;
  return inner ? rootOf(inner) : node;
}

/** The member, call or index that is applied to the node. */
export function nextInChain(node: Code): Code | undefined {
  // In most grammars a callee stands between a receiver and its call.
  const outer = node.parent?.kind === "other" && node.parent.subject === node ? node.parent.parent : node.parent;
  return outer?.subject === node && /^(member|call|index)$/.test(outer.kind) ? outer : undefined;
}

/** The whole of the chain that the node starts. */
export function chainOf(node: Code): Code {
  const next = nextInChain(node);
  return next ? chainOf(next) : node;
}

/** Every identifier and Ruby symbol in it, separated by spaces. Strings and comments are left out. */
export const identifiersIn = memoized((node: Code) =>
  [
    ...new Set(
      [node, ...node.all("name", "member", "call", "pair", "text")].map(({ name, type, text }) =>
        type === "simple_symbol" ? text : name,
      ),
    ),
  ].join(" "),
);

/** `resetToken` and `RESET_TOKEN` both give "reset token", so that a pattern can ask for whole words. */
export function words(text: string): string {
  return text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .toLowerCase()
    .trim();
}
