import { countBefore, remembered } from "../../core/collections.ts";

const LANGUAGES = ["javascript", "python", "go", "java", "ruby"] as const;
export type Language = (typeof LANGUAGES)[number];

export function byLanguage<Value>(make: (language: Language) => Value): Record<Language, Value> {
  return Object.fromEntries(LANGUAGES.map((language) => [language, make(language)])) as Record<Language, Value>;
}

/** What a node means, whatever its grammar calls it. `shapes.ts` says what each kind keeps in its slots. */
export type Kind =
  | "assign"
  | "await"
  | "binary"
  | "block"
  | "call"
  | "catch"
  | "choice"
  | "class"
  | "collection"
  | "comment"
  | "exit"
  | "function"
  | "if"
  | "import"
  | "index"
  | "literal"
  | "loop"
  | "member"
  | "name"
  | "other"
  | "pair"
  | "parameter"
  | "spread"
  | "string"
  | "text"
  | "unary";

export type Span = [start: number, end: number];

const NONE: Code[] = [];

/** A node of a syntax tree, in the one form that all languages share. */
export class Code {
  readonly id: number;
  kind: Kind = "other";
  parent: Code | undefined;
  /** The nearest function or class around it. */
  scope: Code | undefined;
  children = NONE;
  name = "";
  subject: Code | undefined;
  args = NONE;
  value: Code | undefined;
  body: Code | undefined;
  declaredType = "";
  decorators = NONE;
  /** The node's own keywords and operators, such as `async` or `<=`. */
  tokens = "";

  constructor(
    readonly file: CodeFile,
    /** The grammar's name for the node. */
    readonly type: string,
    public field: string,
    readonly start: number,
    readonly end: number,
  ) {
    this.id = file.size++;
  }

  get text(): string {
    return this.file.text.slice(this.start, this.end);
  }

  get line(): number {
    return this.file.lineAt(this.start);
  }

  get endLine(): number {
    return this.file.lineAt(Math.max(this.start, this.end - 1));
  }

  /** Whether its value is thrown away. */
  get isStatement(): boolean {
    return this.parent?.kind === "block" || (this.parent?.kind === "if" && this.parent.body === this);
  }

  contains(other: Code): boolean {
    return this.start <= other.start && other.end <= this.end;
  }

  enclosing(...kinds: Kind[]): Code | undefined {
    let node = this.parent;
    while (node && !kinds.includes(node.kind)) node = node.parent;
    return node;
  }

  ancestors(): Code[] {
    const found: Code[] = [];
    for (let node = this.parent; node; node = node.parent) found.push(node);
    return found;
  }

  /** The nodes of these kinds in it, itself included. */
  all(...kinds: Kind[]): Code[] {
    const found: Code[] = [];
    for (const kind of kinds) {
      const nodes = this.file.all(kind);
      for (let at = countBefore(nodes, ({ start }) => start < this.start); at < nodes.length; at++) {
        const node = nodes[at] as Code;
        if (node.start >= this.end) break;
        if (node.end <= this.end) found.push(node);
      }
    }
    return found;
  }

  /** The child in that field or of that type. */
  child(...names: string[]): Code | undefined {
    for (const name of names) {
      const found = this.childNamed(name);
      if (found) return found;
    }
    return undefined;
  }

  childNamed(name: string): Code | undefined {
    for (const child of this.children) if (child.field === name) return child;
    for (const child of this.children) if (child.type === name) return child;
    return undefined;
  }
}

export type Source = Pick<CodeFile, "path" | "language" | "text">;

export class CodeFile {
  readonly root: Code;
  /** How many nodes it has. */
  size = 0;
  readonly byKind = new Map<Kind, Code[]>();
  /** What each memoized function has said of the file, or of its nodes by their ids. */
  readonly answers: unknown[][] = [];
  #lineAt: ((offset: number) => number) | undefined;

  constructor(
    readonly path: string,
    readonly language: Language,
    readonly text: string,
  ) {
    this.root = new Code(this, "file", "", 0, text.length);
  }

  /** In the order in which they start. */
  all(kind: Kind): Code[] {
    return this.byKind.get(kind) ?? NONE;
  }

  lineAt(offset: number): number {
    this.#lineAt ??= lineFinder(this.text);
    return this.#lineAt(offset);
  }
}

export function lineFinder(text: string): (offset: number) => number {
  const breaks: number[] = [];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) breaks.push(at);
  return (offset) => countBefore(breaks, (at) => at < offset) + 1;
}

const NOTHING = Symbol();
let functionsMemoized = 0;

/** Computes once for each node, file or other object. The answer goes when that does. */
export function memoized<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const slot = functionsMemoized++;
  const byObject = new WeakMap<Key, Value>();
  return (key) => {
    const file = key instanceof Code ? key.file : key;
    if (!(file instanceof CodeFile)) return remembered(byObject, key, () => compute(key));
    // A weak entry for each node would keep the garbage collector busy.
    const at = key instanceof Code ? key.id : 0;
    file.answers[slot] ??= new Array(key instanceof Code ? file.size : 1);
    const known = file.answers[slot];
    known[at] ??= compute(key) ?? NOTHING;
    return (known[at] === NOTHING ? undefined : known[at]) as Value;
  };
}
