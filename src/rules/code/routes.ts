import { callsTo, functionName, resolved } from "./bindings.ts";
import { type Code, type CodeFile, type Language, memoized, type Source } from "./code.ts";
import { ANYWHERE, type Cue } from "./cues.ts";
import { classGuards, pathIn, routerGuards, unwrapped } from "./guards.ts";
import { identifiersIn, is, names } from "./names.ts";
import { parametersOf } from "./parameters.ts";
import { HOLE, optionOf } from "./values.ts";

/** An endpoint of a web application. */
export interface Route {
  at: Code;
  /** In capitals. Empty if it answers any. */
  method: string;
  /** Its address, or where the code gives none, the name that stands for it. */
  path: string;
  /** Undefined if it is in another file. */
  handler?: Code;
  /** What runs before the handler: middleware, wrappers, decorators and filters. */
  guards: Code[];
}

const VERB = /^(get|post|put|patch|delete)$/i;
const REGISTERS = /^(get|post|put|patch|delete|all|any|route|handle|handlefunc|path|re_path)$/i;
const DECLARES = /^(get|post|put|patch|delete|request)(mapping)?$|^(route|api_route|api_view|action|all|websocket)$/i;
const HTTP_CLIENT = names("(axios|ky|got|superagent|cy|client|*Client|$http|this.http).*");
const RAILS_METHODS: Record<string, string> = { index: "GET", show: "GET", new: "GET", edit: "GET", create: "POST" };

const verbIn = (text: string) => /(?<![a-z])(?:GET|POST|PUT|PATCH|DELETE)/.exec(text)?.[0] ?? "";
const wrapsViews = memoized(({ text }: CodeFile) => /path\(.*, \w+_required\(/.test(text));
/** `app.get("/path", middleware, handler)` and its kin. */
function registered(call: Code): Route | undefined {
  if (!REGISTERS.test(call.name) || is(call, HTTP_CLIENT) || call.parent?.kind === "await") return undefined;
  const chained = call.subject?.name === "route" || call.subject?.subject?.name === "route";
  const address = pathIn(chained ? (call.subject?.name === "route" ? call.subject : call.subject?.subject) : call);
  const last = optionOf(call, /^handler$/) ?? call.args.findLast(({ kind }) => kind !== "pair");
  const isDjango = call.file.language === "python" && /path$/.test(call.name);
  if (address === undefined || !last || /^(string|collection|literal|text)$/.test(resolved(last).kind))
    return undefined;
  // Django's views mostly carry their own guards, and then the list of addresses says nothing.
  if (isDjango && !wrapsViews(call.file)) return undefined;
  const isAddress = address ? /^([A-Z]+ )?\//.test(address) : chained || call.args[0]?.kind !== "name";
  if (!isDjango && (!isAddress || /^(assign|exit)$/.test(call.parent?.kind ?? ""))) return undefined;
  // Echo takes its middleware after the handler.
  const others = call.args
    .flatMap((arg) => (arg.kind === "collection" ? arg.args : arg))
    .filter((arg) => !arg.contains(last));
  const isEcho = is(call, /^echo\.|\/echo\./);
  const { handler, guards } = unwrapped((isEcho && call.args[1]) || last);
  const named = call.enclosing("call")?.name === "Methods" ? call.enclosing("call") : optionOf(call, /^method$/);
  const path = address.replace(/^[A-Z]+ /, "").replaceAll(HOLE, "…");
  return {
    at: call,
    method: VERB.test(call.name) ? call.name.toUpperCase() : verbIn(named?.text ?? address),
    path,
    handler,
    guards: [
      ...(isEcho ? call.args.slice(2) : others),
      ...guards,
      ...(handler?.decorators ?? []),
      ...routerGuards(call, path),
    ],
  };
}

/** `@app.get("/path")`, `@GetMapping` and their kin. */
function decorated(handler: Code): Route | undefined {
  const mark = handler.decorators.find(
    (decorator) =>
      DECLARES.test(decorator.name) &&
      decorator.kind === "call" &&
      !is(decorator, /^(unittest\.)?(mock\.)?patch$|admin\.action$/),
  );
  if (!mark) return undefined;
  const pathOf = (node: Code | undefined) =>
    node?.decorators.map((each) => (/^(Path|Controller|RequestMapping)$/.test(each.name) ? pathIn(each) : "")).join("");
  const path = [pathOf(handler.enclosing("class")), pathIn(mark) ?? pathOf(handler)].filter(Boolean).join("/");
  return {
    at: handler.file.language === "python" ? mark : handler,
    method: verbIn(mark.name.toUpperCase()) || verbIn(mark.text.replace(/["']GET["'],/, "")) || "GET",
    path: path.replaceAll("//", "/") || handler.name,
    handler,
    guards: [
      ...handler.decorators.flatMap((each) => (each === mark ? each.args : each)),
      ...classGuards(handler),
      ...routerGuards(mark, path),
    ],
  };
}

const firstPrivate = memoized(
  (owner: Code) =>
    owner.body?.children.find(({ kind, name }) => kind === "name" && /^(private|protected)$/.test(name))?.start ??
    owner.end,
);

/** Django's views and Rails's actions, which are routed in another file. */
function conventional(handler: Code): Route | undefined {
  const { file, name } = handler;
  const owner = handler.scope;
  const route = (method: string, path: string) => ({
    at: handler,
    method,
    path,
    handler,
    guards: [...handler.decorators, ...classGuards(handler)],
  });
  if (file.language === "ruby") {
    const isAction =
      handler.type === "method" &&
      !name.startsWith("_") &&
      owner?.name.endsWith("Controller") &&
      handler.start < firstPrivate(owner);
    return isAction && owner?.name !== "ApplicationController"
      ? route(RAILS_METHODS[name] ?? "", `${owner?.name}#${name}`)
      : undefined;
  }
  if (file.language !== "python" || name.startsWith("_")) return undefined;
  if (owner) {
    const isView =
      /View|Resource|Handler/.test(owner.subject?.text ?? "") &&
      (VERB.test(name) || /^(list|retrieve|create|update|destroy)$/.test(name));
    return isView ? route(VERB.test(name) ? name.toUpperCase() : "", `${owner.name}.${name}`) : undefined;
  }
  const isView =
    parametersOf(handler)[0]?.name === "request" &&
    callsTo(handler).length === 0 &&
    (/views?\b/.test(file.path) || handler.decorators.length > 0);
  return isView ? route(verbIn(handler.decorators.map(identifiersIn).join(" ")), name) : undefined;
}

/** Next.js, SvelteKit, Remix and Nuxt take the address from the file's path. */
function exported(statement: Code): Route[] {
  const { path } = statement.file;
  const address = path
    .replace(/^(.*?\/)??(app|pages|routes|server)\//, "/")
    .replace(/(\/(route|\+server|index))?\.\w+$/, "");
  const declared = statement.child("declaration", "value");
  if (statement.type !== "export_statement" || !declared) return [];
  return (declared.type === "lexical_declaration" ? declared.children : [declared]).flatMap((at) => {
    const name = at.kind === "assign" ? (at.subject?.name ?? "") : functionName(at);
    const isDefault = statement.tokens.includes("default") && /(^|\/)(pages|server)\/api\//.test(path);
    const isRemix = /^(loader|action)$/.test(name) && path.includes("routes/");
    if (!isDefault && !isRemix && name !== verbIn(name)) return [];
    const method = isRemix
      ? name === "loader"
        ? "GET"
        : "POST"
      : verbIn(isDefault ? path.toUpperCase().replace(/.*\//, "") : name);
    return isDefault || name
      ? [{ at, method, path: address, ...unwrapped((at.kind === "assign" && at.value) || at) }]
      : [];
  });
}

const unanchored = ({ source }: RegExp) => `(?:${source.replace(/[$^]/g, "")})`;
const QUOTE = String.raw`([a-z]{0,2}["'\x60]|%[qQ]?[({[])`;
const ADDRESS = `${QUOTE}([A-Z]+ )?/`;
const REGISTERS_WITH = String.raw`\b${unanchored(REGISTERS)}(?=[<( ])(?<!(=|\b(return|await|if|not|def|function)) [\w.]+)(<.*>)?[( ]\s*`;
const holding = (...holds: RegExp[]): Cue => ({ holds });
const CUES: Cue[] = [
  holding(
    new RegExp(
      String.raw`${REGISTERS_WITH}(${ADDRESS}|${QUOTE}(${QUOTE}|[$#]?\{)|\{)|\broute\(|@(\S*\.)?${unanchored(DECLARES)}\b`,
      "i",
    ),
  ),
  {
    reaches: [new RegExp(String.raw`=\s*${ADDRESS}`)],
    holds: [new RegExp(String.raw`${REGISTERS_WITH}\w+\s*(,|do\b|\{)`, "i")],
  },
];
const OWN_CUES: Partial<Record<Language, Cue[]>> = {
  javascript: [holding(/\bexport\b/, /\b(GET|POST|PUT|PATCH|DELETE|loader|action)\b/)],
  python: [
    holding(
      /\bclass \w+\(([^:]{300}|[^:]{0,300}(View|Resource|Handler))|\bdef \w+\(\s*request\b|path\(.*, \w+_required\(/,
    ),
  ],
  ruby: [holding(/Controller\b/)],
};

/** A file that meets none of these has no route. */
export function routeCues({ path, language }: Source): Cue[] {
  return /(^|\/)((pages|server)\/api\/|page\.)/.test(path) ? ANYWHERE : [...CUES, ...(OWN_CUES[language] ?? [])];
}

export const routesOf = memoized((file: CodeFile): Route[] => [
  ...file.all("call").flatMap((call) => registered(call) ?? []),
  ...file.all("function").flatMap((fn) => decorated(fn) ?? conventional(fn) ?? []),
  ...file.root.children.flatMap(exported),
]);

const routesByHandler = memoized((file: CodeFile) => new Map(routesOf(file).map((route) => [route.handler, route])));

export function routeOf(handler: Code): Route | undefined {
  return routesByHandler(handler.file).get(handler);
}

/** The route whose handler holds the node. */
export function routeAround(node: Code): Route | undefined {
  return node
    .ancestors()
    .map((outer) => outer.kind === "function" && routeOf(outer))
    .find((route) => route !== false && route !== undefined);
}

export function describeRoute({ method, path }: Route): string {
  return `\`${`${method} ${path}`.trim()}\``;
}
