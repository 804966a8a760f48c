import {
  type Binding,
  bindingsOf,
  callsTo,
  declaredTypeOf,
  functionName,
  functionOf,
  isOwnField,
  resolved,
} from "../code/bindings.ts";
import { type Code, memoized } from "../code/code.ts";
import { is, keyOf, names } from "../code/names.ts";
import { type Parameter, passedParameters } from "../code/parameters.ts";
import { partsOf, sketch } from "../code/values.ts";
import { CONSTRAINED, INERT, isConstrained, isInertType, isParsedByFramework } from "./inert.ts";
import { isRequestBinding, requestData } from "./sources.ts";

/** A value from outside, and how it came to an expression. */
export interface Taint {
  source: Code;
  /** False for a parameter that no caller in the file fills. */
  fromRequest: boolean;
  /** The source's path, then the fields read from it. Two reads of one input share it. */
  path: string[];
  /** The expressions that it passed through, from the source on. */
  trail: Code[];
  /** The text that stands before it, if it was built into a string. */
  before?: string;
}

export interface Tracing {
  /** Calls whose result is safe. */
  sanitisers?: RegExp;
  /** Whether numbers, enums and the like count, which can carry no syntax. */
  anyType?: boolean;
  isChecked?(taint: Taint, use: Code): boolean;
}

/** Bounds the work for one expression, so that the whole stays linear. */
const MAX_STEPS = 300;
const MAX_TAINTS = 8;

/** An unknown function is taken to return something of its own, which errs towards silence. These pass their argument on. */
const CARRIERS = names(`
  ^(String|str|bytes|string|dict|list|open|Path|PurePath|Pathname|File|URI|URL|URLSearchParams|Request|atob|marked) Buffer.from Object.(assign|fromEntries|entries|values|keys)
  *(decode|Decode|unescape|Unescape|unquote|Unmarshal|ReadAll|Reader|Stream|BytesIO|StringIO|StringBuilder|StringBuffer|Buffer|Resource)*
  (strings|StringUtils|path|filepath|pathlib|URI|Paths|String|Optional|Objects|List|Arrays|textwrap|shlex).* json.loads JSON.stringify decompress
  parse Parse safeParse parseAsync ParseRequestURI urlparse urlsplit parse_qs toByteArray wrap
  urljoin replace replaceAll gsub sub resolve expand_path getOrDefault orElse markdown (md|markdown|converter).(render|makeHtml)`);
/** The methods that give back the value, or a part or another form of it. */
const RESHAPES =
  /^(to_?[a-z]*|as[A-Z]\w*|get\w*|read\w*|[lr]?(trim|strip)\w*|\w*(lower|upper|down|up)(case)?|(replace|split|sub)\w*|gsub|slice|at|first|last|join|concat|chomp|squish|presence|(en|de)code|string|json|text|bytes|value|values|items|entries|keys|dict|copy|dup|merge|except|permit!?|require|fetch|dig|pop|filter|flat|normalize|resolve|expanduser|absolute|orElse\w*|model_dump|original_filename|hostname|query|open)$/i;
const GETTERS = /^(get|getAll|getlist|fetch|dig|require|Get|getString|pop)$/;

export function trace(node: Code, tracing: Tracing): Taint[] {
  return new Tracer(tracing).of(node);
}

/** The arguments of the helper call that is being followed. */
interface Frame {
  callee: Code;
  call: Code;
  outer?: Frame;
}

const withFields = (taints: Taint[], fields: (string | undefined)[]) =>
  taints.map((taint) => ({ ...taint, path: [...taint.path, ...fields.filter((field) => field !== undefined)] }));

class Tracer {
  #steps = 0;

  constructor(readonly tracing: Tracing) {}

  of(node: Code | undefined, frame?: Frame): Taint[] {
    if (!node || node.kind === "text" || node.kind === "literal" || ++this.#steps > MAX_STEPS || this.#isSafe(node))
      return [];
    const { anyType, isChecked } = this.tracing;
    return this.#origins(node, frame)
      .filter((taint) => (anyType || !isConstrained(node.file, taint.path.at(-1))) && !isChecked?.(taint, node))
      .slice(0, MAX_TAINTS)
      .map((taint) => ({ ...taint, trail: [...taint.trail, node] }));
  }

  #isSafe(node: Code): boolean {
    const { sanitisers, anyType } = this.tracing;
    if (node.kind === "name") return !anyType && isInertType(node.file, declaredTypeOf(node));
    if (node.kind !== "call" && node.kind !== "member") return false;
    if (sanitisers && is(node, sanitisers)) return true;
    // Replacing a class of characters or those of markup, and Flask's `type=int`.
    const strips =
      /^(replace|replaceAll|ReplaceAllString|g?sub)$/.test(node.name) && /\[|^\W[<&]/.test(node.args[0]?.text ?? "");
    return !anyType && (is(node, INERT) || strips || node.args.some(({ text }) => text === "type=int"));
  }

  #origins(node: Code, frame?: Frame): Taint[] {
    const each = (nodes: (Code | undefined)[]) => nodes.flatMap((inner) => this.of(inner, frame));
    const path = requestData(node);
    if (path)
      return withFields(
        [{ source: node, fromRequest: true, path: [path], trail: [] }],
        [node.args.map(keyOf).find(Boolean)],
      );
    const parts = partsOf(node);
    if (parts) {
      let before = "";
      return parts.flatMap((part) => {
        const found = typeof part === "string" ? [] : this.of(part, frame);
        const placed = found.map((taint) => ({ ...taint, before: before + (taint.before ?? "") }));
        before = (before + sketch(part)).slice(0, 2000);
        return placed;
      });
    }
    switch (node.kind) {
      case "name":
        return bindingsOf(node).flatMap((binding) => this.#bound(node, binding, frame));
      case "member":
        return isOwnField(node)
          ? bindingsOf(node).flatMap((binding) => this.#bound(node, binding, frame))
          : this.#field(node, node.name, frame);
      case "index":
        return this.#field(node, keyOf(node.value), frame);
      case "call":
        return this.#result(node, frame);
      case "binary":
        return /^(\|\||\?\?|or)$/.test(node.tokens)
          ? each(node.args)
          : /^(&&|and)$/.test(node.tokens)
            ? each(node.args.slice(1))
            : [];
      case "choice":
        return each(node.args);
      case "collection":
        return each(node.args.filter(({ kind, type }) => kind !== "pair" && !type.startsWith("shorthand")));
      case "await":
      case "spread":
        return each([node.value]);
      default:
        return /comprehension|generator_expression/.test(node.type) ? each([node.child("body")]) : [];
    }
  }

  #field({ subject }: Code, field: string | undefined, frame?: Frame): Taint[] {
    const entry =
      subject && field && resolved(subject).args.find(({ name, kind }) => name === field && kind !== "call");
    return entry ? this.of(entry.value ?? entry, frame) : withFields(this.of(subject, frame), [field]);
  }

  #bound(use: Code, binding: Binding, frame?: Frame): Taint[] {
    const { value, parameter, fields, at } = binding;
    if (isRequestBinding(binding)) {
      const isConverted =
        isParsedByFramework(at) ||
        CONSTRAINED.test(at.text) ||
        parameter?.owner.decorators.some(({ text }) => new RegExp(`<(int|uuid|float):${use.name}>`).test(text));
      const name = parameter?.node.decorators.find((mark) => /Body$/.test(mark.name)) ? ["body"] : [];
      const path = fields.length > 0 ? fields : [...name, use.name].slice(0, 1);
      return parameter && isConverted && !this.tracing.anyType
        ? []
        : [{ source: use, fromRequest: true, path, trail: [at] }];
    }
    if (parameter) return withFields(this.#passed(use, parameter, frame), fields);
    // Ruby calls a method by its bare name.
    if (value?.kind === "function")
      return use.file.language === "ruby" ? returnsOf(value).flatMap((result) => this.of(result)) : [];
    return withFields(this.of(value, frame), fields);
  }

  #passed(use: Code, parameter: Parameter, frame?: Frame): Taint[] {
    const { owner } = parameter;
    if (frame?.callee === owner) return this.of(argumentFor(parameter, frame.call), frame.outer);
    const calls = callsTo(owner);
    if (calls.length > 0) return calls.slice(0, MAX_STEPS).flatMap((call) => this.of(argumentFor(parameter, call)));
    const isOpen = functionName(owner) && passedParameters(owner).includes(parameter);
    return isOpen ? [{ source: use, fromRequest: false, path: [parameter.name || use.name], trail: [] }] : [];
  }

  #result(call: Code, frame?: Frame): Taint[] {
    const callee = functionOf(call);
    if (callee) return returnsOf(callee).flatMap((result) => this.of(result, { callee, call, outer: frame }));
    const getter = /^get([A-Z]\w*)$/.exec(call.name)?.[1]?.replace(/^./, (letter) => letter.toLowerCase());
    const isAccessor =
      call.args.length === 0 && call.file.language === "java" && !/^(trim|to[A-Z]\w*)$/.test(call.name);
    const field = GETTERS.test(call.name) ? keyOf(call.args[0]) : isAccessor ? (getter ?? call.name) : undefined;
    const mapper = call.name === "map" ? call.args.find(({ kind }) => kind === "function") : undefined;
    if (mapper) return returnsOf(mapper).flatMap((result) => this.of(result, frame));
    const received = isAccessor || RESHAPES.test(call.name) || is(call, CARRIERS) ? this.of(call.subject, frame) : [];
    return [
      ...withFields(received, [field]),
      ...(is(call, CARRIERS) ? call.args.flatMap((arg) => this.of(arg, frame)) : []),
    ];
  }
}

function argumentFor(parameter: Parameter, call: Code): Code | undefined {
  const named = call.args.find(({ kind, name }) => kind === "pair" && name === parameter.name);
  return named?.value ?? call.args[passedParameters(parameter.owner).indexOf(parameter)];
}

export const returnsOf = memoized((fn: Code): Code[] => {
  const { body, file } = fn;
  const explicit = fn.all("exit").filter((exit) => exit.type.startsWith("return") && exit.enclosing("function") === fn);
  const implicit = body?.kind !== "block" ? body : file.language === "ruby" ? body.children.at(-1) : undefined;
  return [...explicit.map(({ value }) => value), implicit].filter((result) => result !== undefined);
});
