import { bindingsOf, functionOf, resolved } from "./bindings.ts";
import { type Code, type CodeFile, memoized } from "./code.ts";
import { keyOf, rootOf } from "./names.ts";
import { optionOf, sketch } from "./values.ts";

const ADDS_MIDDLEWARE = /^(use|addHook|before|before_request|register|add_middleware)$/i;
const RAILS_FILTER = /^(prepend_|skip_)?before_(action|filter)$|^rate_limit$|authorize/;

export const pathIn = (call: Code | undefined) => {
  const given = call && (optionOf(call, /^(value|path|url)$/) ?? call.args[0]);
  return given && resolved(given).kind === "string" ? sketch(given) : undefined;
};

/** Splits `a(b(handler))` into the handler and the wrappers around it. */
export function unwrapped(node: Code, depth = 0): { handler?: Code; guards: Code[] } {
  const value = resolved(node);
  if (value.kind !== "call" || depth > 8) return { handler: functionOf(value), guards: [] };
  const inner =
    value.args.findLast((arg) => functionOf(arg)) ??
    value.args.findLast(({ kind }) => kind !== "string" && kind !== "collection");
  const { handler, guards } = inner ? unwrapped(inner, depth + 1) : { handler: undefined, guards: [] };
  return { handler, guards: [...value.children.filter((child) => !inner || !child.contains(inner)), ...guards] };
}

const middlewareCalls = memoized(({ root }: CodeFile) => [
  ...root.all("call").filter(({ name, isStatement }) => isStatement && ADDS_MIDDLEWARE.test(name)),
  ...root
    .all("function")
    .filter(({ decorators }) => decorators.some(({ name }) => /^before_(app_)?request$/.test(name))),
]);

/** What a route inherits from its router, the groups above that, and the place where it is mounted. */
export function routerGuards(registration: Code, path: string): Code[] {
  const guards: Code[] = [];
  const routers = new Set([registration.subject ? rootOf(registration).name : ""]);
  let link = registration.subject;
  for (let hops = 0; link && hops < 8; hops++) {
    guards.push(...link.args.filter(({ kind }) => kind !== "function"));
    routers.add(link.name);
    link = link.kind === "name" ? bindingsOf(link).at(-1)?.value : link.subject;
  }
  for (const use of middlewareCalls(registration.file)) {
    const router = (use.kind === "function" ? use.decorators[0] : use)?.subject?.name ?? "";
    const prefix = pathIn(use)?.replace(/\*$/, "") ?? "";
    const covers = routers.has(router) && use.parent?.contains(registration) && use.start < registration.start;
    if (
      use.kind === "function" ? routers.has(router) : covers && (!prefix.startsWith("/") || path.startsWith(prefix))
    ) {
      guards.push(...(use.kind === "function" ? [use] : use.args.filter((arg) => !isRouter(arg))));
    } else if (use.args.some(({ kind, name }) => kind === "name" && routers.has(name))) {
      guards.push(...use.args.filter(({ name }) => !routers.has(name)));
    }
  }
  return guards;
}

const isRouter = ({ name }: Code) => /rout/i.test(name);

/** What a class puts around all its handlers. A Rails filter may name the actions that it covers. */
export function classGuards(handler: Code): Code[] {
  const owner = handler.enclosing("class");
  if (!owner) return [];
  const lists = (filter: Code, key: RegExp) =>
    optionOf(filter, key)
      ?.all("text")
      .some((item) => keyOf(item) === handler.name);
  return [
    ...owner.decorators,
    ...(owner.subject ? [owner.subject] : []),
    ...classSettings(owner).filter((filter) => lists(filter, /^only$/) !== false && !lists(filter, /^except$/)),
  ];
}

const classSettings = memoized((owner: Code) =>
  (owner.body?.children ?? []).filter(
    ({ name, subject }) => RAILS_FILTER.test(name) || /_classes$|^decorators$/.test(subject?.name ?? ""),
  ),
);
