import { addTo, countBefore, remembered } from "../../core/collections.ts";
import { type Code, type CodeFile, memoized } from "./code.ts";
import { type Import, importsOf } from "./imports.ts";
import { type Parameter, parametersOf } from "./parameters.ts";

/** One place where a name gets a value. */
export interface Binding {
  at: Code;
  value?: Code;
  /** The fields that destructuring takes from the value. */
  fields: string[];
  declaredType?: string;
  parameter?: Parameter;
  imported?: Import;
  /** It adds to what the name held, as `+=` and `append` do. */
  adds?: boolean;
}

/** Older values are forgotten, which keeps a look-up's cost flat however often a name is assigned. */
const MAX_REACHING = 12;
const ADDS = /^(append|Append|push|unshift|add|extend|concat|insert|WriteString|write)$/;
const FILLS_ARGUMENT = /^(Decode|Unmarshal|(Should|Must)?Bind\w*|(Body|Query)Parser|DecodeJSON)$/;
const PASSES_ITEMS = /^(forEach|map|flatMap|each|each_with_index|then|ifPresent)$/;

/** A function's own name, or that of the variable or key that holds it. */
export function functionName({ name, parent }: Code): string {
  return name || (parent?.kind === "assign" ? parent.subject?.name : parent?.kind === "pair" && parent.name) || "";
}

/** Whether a node such as `this.db` names a field of the enclosing class, or of a Go method's receiver. */
export function isOwnField(node: Code): boolean {
  const { subject, file } = node;
  if (subject?.kind !== "name") return false;
  if (file.language !== "go") return subject.name === "this" || subject.name === "self";
  return node.ancestors().at(-2)?.child("receiver")?.children[0]?.subject?.name === subject.name;
}

/** Go declares fields and methods outside their type, so the file's top level holds them, under a leading dot. */
const fieldName = (name: string, { language }: CodeFile) => (language === "go" ? `.${name}` : name);

const scopeOf = (node: Code) => node.scope ?? node.file.root;

class Scopes {
  readonly names = new Map<Code, Map<string, Binding[]>>();

  constructor(file: CodeFile) {
    for (const imported of importsOf(file)) {
      if (imported.local) this.add(file.root, imported.local, { at: imported.at, fields: [], imported });
    }
    for (const node of file.root.all("function", "class")) this.define(node);
    for (const node of file.all("assign")) this.assign(node);
    for (const at of file.all("loop")) this.bind(scopeOf(at), at.subject, { at, value: at.value, fields: [] });
    for (const node of file.root.all("call", "binary")) this.mutate(node);
    for (const names of this.names.values()) {
      for (const bindings of names.values()) bindings.sort((a, b) => takesEffect(a) - takesEffect(b));
    }
  }

  add(scope: Code, name: string, binding: Binding): void {
    addTo(
      remembered(this.names, scope, () => new Map<string, Binding[]>()),
      name,
      binding,
    );
  }

  /** The nearest scope around the node that knows the name. */
  holder(node: Code, name: string): Code | undefined {
    let scope = scopeOf(node);
    while (!this.names.get(scope)?.has(name)) {
      if (scope === node.file.root) return undefined;
      scope = scopeOf(scope);
    }
    return scope;
  }

  define(at: Code): void {
    const receiver = at.child("receiver")?.children[0];
    if (at.name) this.add(scopeOf(at), receiver ? fieldName(at.name, at.file) : at.name, { at, value: at, fields: [] });
    this.bind(at, receiver, { at: receiver ?? at, fields: [], declaredType: receiver?.declaredType });
    const call = at.enclosing("call");
    const items = call && PASSES_ITEMS.test(call.name) && call.args.includes(at) ? call.subject : undefined;
    for (const parameter of parametersOf(at)) {
      const { node, name, position } = parameter;
      const binding = { at: node, fields: [], declaredType: node.declaredType };
      const given = items && position === 0 ? { ...binding, value: items } : { ...binding, parameter };
      if (name) this.add(at, name, given);
      else this.bind(at, node, given);
      // TypeScript's `constructor(private db: Db)` declares a field too.
      if (node.child("accessibility_modifier")) this.add(scopeOf(at), name, binding);
    }
  }

  assign(at: Code): void {
    const { subject, value, parent, tokens } = at;
    if (!subject) return;
    const declaredType = at.declaredType || parent?.child("type")?.text;
    const binding = { at, value, fields: [], declaredType, adds: /^(\+|<<|\|\||\?\?)=$/.test(tokens) };
    if (/^(instance_variable|(property|field)_identifier)$/.test(subject.type) || isOwnField(subject)) {
      this.add(at.enclosing("class") ?? at.file.root, fieldName(subject.name || subject.text, at.file), binding);
      return;
    }
    // A closure assigns to the variable around it, where a declaration makes a new one.
    const scope = scopeOf(at);
    const reachesOut = /assignment_/.test(at.type) || (at.file.language === "ruby" && !scope.name);
    this.bind((reachesOut && this.holder(at, subject.name)) || scope, subject, binding);
  }

  bind(scope: Code, pattern: Code | undefined, binding: Binding): void {
    if (!pattern) return;
    if (pattern.kind === "name") this.add(scope, pattern.name, binding);
    else if (pattern.kind === "parameter") this.bind(scope, pattern.subject, binding);
    else if (pattern.kind === "pair") this.bind(scope, pattern.value, binding);
    else if (/rest_pattern|splat|variable_declarator/.test(pattern.type))
      this.bind(scope, pattern.children[0], binding);
    else if (pattern.kind === "collection") {
      const { value, fields } = binding;
      for (const [position, item] of pattern.args.entries()) {
        const field = pattern.type === "object_pattern" && (item.name || item.subject?.name);
        const paired = value?.kind === "collection" && value.args.length === pattern.args.length;
        const part = field ? { fields: [...fields, field] } : paired ? { value: value.args[position] } : {};
        this.bind(scope, item, { ...binding, declaredType: undefined, ...part });
      }
    }
  }

  mutate(at: Code): void {
    const change = (target: Code | undefined, value: Code | undefined, adds: boolean) => {
      const scope = target?.kind === "name" && this.holder(at, target.name);
      if (scope && value) this.add(scope, target.name, { at, value, fields: [], adds });
    };
    if (at.kind === "binary" && at.tokens === "<<") change(at.args[0], at.args[1], true);
    else if (FILLS_ARGUMENT.test(at.name)) change(at.args.at(-1), at, false);
    else if (ADDS.test(at.name)) {
      let target = at.subject;
      while (target?.kind === "call" && ADDS.test(target.name)) target = target.subject;
      change(target, at.args.at(-1), true);
    }
  }
}

const scopesOf = memoized((file: CodeFile) => new Scopes(file));

function takesEffect({ at, value }: Binding): number {
  // A comprehension uses its variable before it names it.
  if (at.type === "for_in_clause") return at.parent?.start ?? 0;
  return at.kind === "function" || at.kind === "class" ? 0 : at.kind === "loop" ? (value?.end ?? 0) : at.end;
}

function lookUp(use: Code): { scope?: Code; all: Binding[] } {
  const scopes = scopesOf(use.file);
  if (use.subject && !isOwnField(use)) return { all: [] };
  const scope = use.subject ? (use.enclosing("class") ?? use.file.root) : scopes.holder(use, use.name);
  return {
    scope,
    all: (scope && scopes.names.get(scope)?.get(use.subject ? fieldName(use.name, use.file) : use.name)) ?? [],
  };
}

/** The bindings that may have given a name, a bare call or an own field its value there, oldest first. */
export const bindingsOf = memoized((use: Code): Binding[] => {
  const { scope, all } = lookUp(use);
  const above = countBefore(all, (binding) => takesEffect(binding) <= use.start);
  // A function may run at any time, so it can see what is assigned below it.
  const end = above === 0 && scope !== scopeOf(use) ? all.length : above;
  const reaching = all.slice(Math.max(0, end - MAX_REACHING), end);
  const certain = reaching.findLastIndex(
    ({ at, adds }) => !adds && at.enclosing("block", "if", "function")?.contains(use),
  );
  return reaching.slice(Math.max(0, certain));
});

/** The type that the name was declared with, wherever it was assigned since. */
export function declaredTypeOf(use: Code): string {
  return bindingsOf(use).at(-1)?.declaredType || lookUp(use).all[0]?.declaredType || "";
}

/** What a name stands for, if only one value can reach it. Otherwise the node itself. */
export function resolved(node: Code, hops = 4): Code {
  if (node.kind !== "name" || hops === 0) return node;
  const [only, other] = bindingsOf(node);
  return only?.value && !other && only.fields.length === 0 && only.at.kind !== "loop"
    ? resolved(only.value, hops - 1)
    : node;
}

/** The function in the same file that a call or a name refers to. */
export function functionOf(use: Code): Code | undefined {
  if (use.kind === "function") return use;
  const value = bindingsOf(use).at(-1)?.value;
  return value?.kind === "function" ? value : undefined;
}

const callsByCallee = memoized((file: CodeFile) => {
  const calls = new Map<Code, Code[]>();
  for (const call of file.all("call")) {
    const callee = functionOf(call);
    if (callee) addTo(calls, callee, call);
  }
  return calls;
});

export function callsTo(fn: Code): Code[] {
  return callsByCallee(fn.file).get(fn) ?? [];
}
