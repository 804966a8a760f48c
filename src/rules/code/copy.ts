import type { Language as Symbols, Tree } from "web-tree-sitter";
import { addTo } from "../../core/collections.ts";
import { Walker } from "../../repo/walker.ts";
import { Code, type CodeFile, memoized } from "./code.ts";
import { IGNORED, type Shape, shapeOf, WRAPPERS } from "./shapes.ts";

/** Deeper nodes are left out, so that no analysis can overflow the stack. */
const MAX_DEPTH = 200;

/** Fills the file with the tree's nodes, in the form that all languages share. */
export function copyTree(tree: Tree, file: CodeFile): CodeFile {
  const walker = new Walker(tree);
  new Copier(file, walker, tree.language).copyChildren(file.root, 0);
  walker.close();
  file.root.kind = "block";
  index(file.root);
  return file;
}

interface NodeType {
  type: string;
  role: "node" | "token" | "ignored";
  shape: Shape | undefined;
}

/** By type id, filled as each is first met. */
const nodeTypesOf = memoized((_: Symbols): NodeType[] => []);

class Copier {
  readonly #types: NodeType[];
  /** The children of every open node. A list that grew for each node would take several times the memory. */
  readonly #adopted: Code[] = [];
  readonly #openHeredocs: Code[] = [];

  constructor(
    readonly file: CodeFile,
    readonly walker: Walker,
    readonly symbols: Symbols,
  ) {
    this.#types = nodeTypesOf(symbols);
  }

  copyChildren(parent: Code, depth: number): void {
    const { walker, symbols } = this;
    if (depth > MAX_DEPTH || !walker.toFirstChild()) return;
    const first = this.#adopted.length;
    do {
      const { type, role, shape } = this.#currentType();
      if (role === "token") parent.tokens += parent.tokens ? ` ${type}` : type;
      if (role !== "node") continue;
      const node = new Code(this.file, type, symbols.fields[walker.fieldId()] ?? "", walker.start(), walker.end());
      node.kind = shape?.kind ?? "other";
      if (node.kind === "name") node.name = node.text;
      else if (node.kind !== "text" && node.kind !== "literal") this.copyChildren(node, depth + 1);
      if (shape) fill(node, shape);
      this.#adopt(parent, node);
    } while (walker.toNextSibling());
    walker.toParent();
    parent.children = this.#adopted.splice(first);
    if (parent.children.some(isDecoration)) attachDecorators(parent);
  }

  #currentType(): NodeType {
    const id = this.walker.typeId();
    const type = this.symbols.types[id] ?? "ERROR";
    this.#types[id] ??= {
      type,
      role: IGNORED.has(type) ? "ignored" : this.walker.isNamed() ? "node" : "token",
      shape: shapeOf(type, this.file.language),
    };
    return this.#types[id];
  }

  #adopt(parent: Code, node: Code): void {
    // Comments may stand anywhere, and would shift the positions that shapes count on.
    if (node.kind === "comment") return void addTo(this.file.byKind, "comment", node);
    // Ruby's grammar puts a heredoc's text after the statement that uses it.
    if (node.type === "heredoc_beginning") this.#openHeredocs.push(node);
    const heredoc = node.type === "heredoc_body" && this.#openHeredocs.shift();
    if (heredoc) heredoc.args = node.args;
    const kept = unwrap(node);
    kept.field = node.field;
    kept.parent = parent;
    this.#adopted.push(kept);
  }
}

function unwrap(node: Code): Code {
  const isLoneItem = node.type === "expression_list" && node.children.length === 1;
  const isPointer = node.kind === "unary" && (node.tokens === "&" || node.tokens === "*");
  const position = isLoneItem || isPointer ? 0 : WRAPPERS.get(node.type);
  return (position === undefined ? undefined : node.children.at(position)) ?? node;
}

function pick(node: Code, choices?: string[]): Code | undefined {
  if (!choices) return undefined;
  for (const choice of choices) {
    const found = choice.length === 1 ? node.children[Number(choice)] : node.childNamed(choice);
    if (found) return found;
  }
  return undefined;
}

function fill(node: Code, shape: Shape): void {
  if (node.children.length === 0) return;
  const name = pick(node, shape.name);
  const list = shape.args?.[0] === "*" ? node : pick(node, shape.args);
  node.subject = pick(node, shape.subject);
  node.value = pick(node, shape.value);
  node.body = pick(node, shape.body);
  node.declaredType = pick(node, shape.declaredType)?.text.replace(/^:\s*/, "") ?? "";
  // A tagged template's values reach its tag apart from its text, so they are no argument.
  if (list && (list === node || list.kind !== "string")) node.args = list.children;
  if (node.kind === "call") fillCall(node, name, list);
  else if (name) node.name = name.text.replace(/^[:"']|["']$/g, "");

  const loneParameter = node.kind === "function" && (list?.kind === "name" ? list : node.child("parameter"));
  if (loneParameter) node.args = [loneParameter];
  if (node.kind === "choice") node.args = node.children.filter((child) => child !== node.subject);
  if (node.value?.type === "argument_list") node.value = node.value.children[0];
}

function fillCall(call: Code, callee: Code | undefined, list: Code | undefined): void {
  if (callee?.kind === "member") {
    call.subject = callee.subject;
    call.name = callee.name;
    callee.kind = "other";
  } else if (callee?.kind === "name" || (callee?.kind === "other" && callee.end - callee.start < 200)) {
    call.name = callee.text.replace(/<.*/s, "");
  } else {
    call.subject ??= callee;
  }
  if (list?.type === "generator_expression") call.args = [list];
  const block = call.child("block");
  if (block) call.args = [...call.args, block];
}

const isDecoration = ({ type }: Code) => type === "decorator" || type === "modifiers";

/** Grammars put a decorator before what it decorates, inside it, or among its modifiers. */
function attachDecorators(parent: Code): void {
  let pending: Code[] = [];
  for (const child of parent.children) {
    if (child.type === "decorator") pending.push(...child.children);
    else if (child.type === "modifiers") {
      pending.push(...child.children);
      parent.tokens += ` ${child.tokens}`;
    } else if (pending.length > 0 && (child.kind === "function" || child.kind === "class")) {
      child.decorators = pending;
      pending = [];
    }
  }
  if (pending.length > 0) parent.decorators = pending;
}

function index(node: Code, scope?: Code): void {
  node.scope = scope;
  addTo(node.file.byKind, node.kind, node);
  const inner = node.kind === "function" || node.kind === "class" ? node : scope;
  for (const child of node.children) index(child, inner);
}
