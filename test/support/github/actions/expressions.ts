import { data, Evaluator, Lexer, Parser } from "@actions/expressions";

const EXPRESSION = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;
const STATUS_CALL = /\b(always|success|failure|cancelled)\s*\(/i;

/** A mistake in a workflow file, or something in it that the fake cannot run. */
export class WorkflowError extends Error {}

const parsed = new Map();

/** A payload is large and an expression reads little of it, so each field is converted when it is read. */
class LazyDictionary extends data.Dictionary {
  constructor(fields) {
    super();
    this.fields = fields;
  }
  get(key) {
    const name = this.names().find((name) => name.toLowerCase() === key.toLowerCase());
    return name && asData(this.fields[name]);
  }
  names = () => Object.keys(this.fields).filter((name) => this.fields[name] !== undefined);
  values = () => this.pairs().map(({ value }) => value);
  pairs = () => this.names().map((key) => ({ key, value: asData(this.fields[key]) }));
}

function asData(value) {
  if (Array.isArray(value)) return new data.Array(...value.map(asData));
  return value && typeof value === "object" ? new LazyDictionary(value) : data.reviver("", value);
}

/** Only the contexts given may be named, as GitHub allows different ones in each place. */
function evaluate(source, contexts, statuses = {}) {
  const functions = Object.entries(statuses).map(([name, value]) => ({
    name,
    minArgs: 0,
    maxArgs: 0,
    call: () => new data.BooleanData(value),
  }));
  try {
    const key = `${Object.keys(contexts)} ${Object.keys(statuses)} ${source}`;
    if (!parsed.has(key))
      parsed.set(key, new Parser(new Lexer(source).lex().tokens, Object.keys(contexts), functions).parse());
    const expression = parsed.get(key);
    const values = asData(contexts);
    return new Evaluator(expression, values, new Map(functions.map((known) => [known.name, known]))).evaluate();
  } catch (error) {
    throw new WorkflowError(`${error.message} in \`${source.trim()}\``);
  }
}

export function interpolate(text, contexts) {
  return String(text ?? "").replace(EXPRESSION, (_, source) => evaluate(source, contexts).coerceString());
}

export function interpolateAll(values, contexts) {
  return Object.fromEntries(Object.entries(values ?? {}).map(([name, text]) => [name, interpolate(text, contexts)]));
}

/** An `if` that calls no status function also needs `success()`. */
export function holds(condition, contexts, { success, failure, cancelled }) {
  const text = String(condition ?? "success()").trim();
  const source = text.match(/^\$\{\{(.*)\}\}$/s)?.[1] ?? text;
  const guarded = STATUS_CALL.test(source) ? `!!(${source})` : `success() && !!(${source})`;
  return evaluate(guarded, contexts, { always: true, success, failure, cancelled }).value;
}
