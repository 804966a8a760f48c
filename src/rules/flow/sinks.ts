import { resolved } from "../code/bindings.ts";
import type { Code, CodeFile, Language } from "../code/code.ts";
import { callsNamed } from "../code/names.ts";
import { optionOf, settingsIn } from "../code/values.ts";
import { excerpt, type Hit } from "../rule.ts";
import { isChecked } from "./checks.ts";
import { isSurelyServed } from "./sources.ts";
import { type Taint, type Tracing, trace } from "./trace.ts";

/** A place where a value from outside does harm. */
export interface Sink {
  calls?: RegExp;
  /** The arguments that matter. The default is the first. */
  at?: number[] | "all" | "receiver";
  /** The keyword or option that can stand in for the argument. */
  option?: RegExp;
  /** For a sink that is no call: the nodes, each with the value that it takes. */
  find?(file: CodeFile): [at: Code, value: Code | undefined][];
  when?(at: Code, value: Code): boolean;
  /** A test of how the value got there. */
  harmedBy?(taint: Taint, value: Code): boolean;
}

export interface Flow extends Tracing {
  sinks: Partial<Record<Language, Sink[]>>;
  harmedBy?(taint: Taint): boolean;
  /** When a parameter, whose callers are in other files, is suspect enough to report. */
  suspects?(taint: Taint, at: Code): boolean;
  /** Completes "… reaches". */
  destination: string;
}

export const isBuilt = ({ before }: Taint) => before !== undefined;

/** A Python handler's parameter of a class type is a model, whose fields are read, or an enum, which is used whole. */
const isEnum = ({ path, trail: [origin] }: Taint) =>
  origin?.file.language === "python" &&
  /^(?!Upload|Optional|Annotated|Union|List|Dict|Any|\w*Url|\w*Str)[A-Z]/.test(origin.declaredType) &&
  (path.length === 1 || path[1] === "value");

/** A key, a property or a header that is given the value. */
export const setting = (name: RegExp): Sink => ({
  find: (file) =>
    settingsIn(file).flatMap((each): [Code, Code][] => (name.test(each.name) ? [[each.at, each.value]] : [])),
});

function valuesAt(call: Code, { at = [0], option }: Sink): (Code | undefined)[] {
  if (at === "receiver") return [call.subject];
  const named = option && optionOf(call, option);
  if (named) return [named];
  if (at === "all") return call.args;
  // In `where(["a = ?", value])` only the first item is text.
  return at
    .map((position) => call.args[position])
    .map((arg) => (arg && /^(array|list)$/.test(resolved(arg).type) ? resolved(arg).args[0] : arg));
}

function placesOf(sink: Sink, file: CodeFile): [Code, Code | undefined][] {
  const { calls, find } = sink;
  const matching = calls ? callsNamed(file, calls) : [];
  return [
    ...(find?.(file) ?? []),
    ...matching.flatMap((call) => valuesAt(call, sink).map((value): [Code, Code | undefined] => [call, value])),
  ];
}

/** Makes a rule's search out of its sinks and sanitisers. */
export function flowsInto(flow: Flow): (file: CodeFile) => Hit[] {
  const tracing: Tracing = {
    ...flow,
    // Only a rule with suspects has a use for a parameter's value.
    isChecked: (taint, use) => !(taint.fromRequest || flow.suspects) || isChecked(taint, use),
  };
  return (file) =>
    (flow.sinks[file.language] ?? []).flatMap((sink) =>
      placesOf(sink, file).flatMap(([at, value]) => {
        if (!value || sink.when?.(at, value) === false) return [];
        const taints = trace(value, tracing).filter(
          (taint) => !isEnum(taint) && flow.harmedBy?.(taint) !== false && sink.harmedBy?.(taint, value) !== false,
        );
        const taint = taints.find(({ fromRequest }) => fromRequest) ?? taints.find((each) => flow.suspects?.(each, at));
        if (!taint) return [];
        const { source, trail, fromRequest } = taint;
        const read =
          trail.findLast((step) => step.start === source.start && step.kind !== "binary" && !step.contains(at)) ??
          source;
        const origin = `${excerpt(read)} (line ${source.line}) comes from ${fromRequest ? "the request" : "the caller"}`;
        return [
          {
            at,
            trail,
            doubtful: !fromRequest || !isSurelyServed(source),
            message: `${origin} and reaches ${flow.destination}.`,
          },
        ];
      }),
    );
}
