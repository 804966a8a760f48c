import { resolved } from "../code/bindings.ts";
import { type Code, type CodeFile, memoized } from "../code/code.ts";
import { chainOf, pathsOf, words } from "../code/names.ts";
import { describeRoute, type Route, routeAround } from "../code/routes.ts";
import { sketch } from "../code/values.ts";
import { inputCues } from "../flow/sources.ts";
import { trace } from "../flow/trace.ts";
import type { Hit, Rule } from "../rule.ts";
import { authNames } from "./access.ts";

const LOOKS_UP = /^(find|get|load|fetch|delete|destroy|remove|update|filter|where|query|exec|first|take|select|one)/i;
const OWNER = String.raw`(user|owner|account|tenant|org|organi[sz]ation|team|workspace|customer|author|member|company)_?id\b|\bowner\b|current_?(user|account|tenant|org)|(req|request|session|locals|ctx|auth|g)\??\.user|user\.(get)?id\b|principal|claims|\buid\b`;
const NAMES_OWNER = new RegExp(`${OWNER}|=\\s*user\\b|(By|And)(User|Owner)`, "i");
const AUTHORISES =
  /authori[sz]e(?!d)|permission|policy|\bcan[A-Z_?(]|abilit|\b40[3]\b|forbidden|(assert|ensure|check|verify|require|is)_?\w*(own|access|member)/i;
const PRIVILEGED = /admin|staff|superuser|role|permission(?!_classes)|owner|policy|authorize_resource|access/i;
/** What is left of a call's words, once these are gone, names the model. */
const PLUMBING = new Set(
  `find get load fetch delete destroy remove update filter where query exec execute first take select one unique many all by id pk and or for
  with throw fail 404 object objects row context this self prisma db tx knex session repo repository service store dao model models s h em manager
  entity collection client pool conn cursor current user req request param params class`.split(/\s+/),
);

const singular = (word: string) =>
  word
    .replace(/ies$/, "y")
    .replace(/(ss|x|ch|sh)es$/, "$1")
    .replace(/([^s])s$/, "$1");

/** The model or table that a call reads or writes. */
function modelOf(call: Code): string | undefined {
  const table = call.args.map((arg) => /\b(?:from|update)\s+["`]?(\w+)/i.exec(sketch(arg))?.[1]).find(Boolean);
  const chain = chainOf(call)
    .all("call")
    .filter((link) => link.start === call.start);
  const given = chain.flatMap(({ args: [first] }) =>
    first && !trace(first, { anyType: true }).length
      ? /^"?\w+"?$|^'\w+'$|^[A-Z]\w+\.class$/.test(first.text)
        ? pathsOf(first).at(-1) || first.text
        : []
      : [],
  );
  const named = (table ? [table] : [pathsOf(call)[0] ?? "", ...given]).flatMap((text) =>
    words(text.replace(/By[A-Z].*|_by_.*/, "")).split(" "),
  );
  const [word] = named.filter((each) => each.length > 2 && !PLUMBING.has(each));
  return word && singular(word);
}

const lookUpsIn = memoized((file: CodeFile) =>
  file.all("call").filter((call) => LOOKS_UP.test(call.name) && (call.subject || call.args.length > 1)),
);

/** Directly, or through a variable that holds the caller's identity. */
const namesOwner = (node: Code) =>
  [
    node,
    ...node
      .all("name")
      .slice(0, 30)
      .map((name) => resolved(name)),
  ].some(({ kind, text }) => kind !== "function" && NAMES_OWNER.test(text.slice(0, 1000)));

/** Whether the function ties what it loads to the caller, in the query or by a test. */
const checksOwner = memoized((fn: Code) => {
  const uses = [
    ...fn
      .all("call")
      .filter(({ name }) => LOOKS_UP.test(name))
      .map(chainOf),
    ...fn.all("binary"),
    ...fn.all("if").flatMap(({ subject }) => subject?.all("call") ?? []),
  ];
  const readsIdentity = ({ kind, args }: Code) =>
    kind === "call" && args.length <= 1 && args.every((arg) => arg.kind === "string");
  const isSignInTest = ({ kind, tokens, args }: Code) =>
    kind === "binary" && (!/=/.test(tokens) || args.some((arg) => arg.kind === "literal"));
  return (
    AUTHORISES.test(fn.body?.text ?? "") ||
    uses.some(
      (use) =>
        !isSignInTest(use) &&
        !(readsIdentity(use) && !use.subject?.subject && !/current_/.test(use.text)) &&
        namesOwner(use),
    )
  );
});

const ownedModels = memoized(
  (file: CodeFile) =>
    new Set(
      lookUpsIn(file).flatMap((call) =>
        checksOwner(call.enclosing("function") ?? call) && scopes(call) ? (modelOf(call) ?? []) : [],
      ),
    ),
);

/** In a function that loads several things, only some belong to the caller. */
function scopes(call: Code): boolean {
  const holder = call.enclosing("assign")?.subject?.all("name")[0]?.name;
  const tests = holder ? (call.enclosing("function")?.all("if") ?? []) : [];
  return (
    namesOwner(chainOf(call)) ||
    tests.some(({ subject }) => subject?.text.includes(`${holder}.`) && NAMES_OWNER.test(subject.text))
  );
}

const guardsMembers = memoized((owner: Code) => PRIVILEGED.test(owner.text) || AUTHORISES.test(owner.text));

function isPrivileged(route: Route | undefined, fn: Code): boolean {
  const owner = fn.enclosing("class");
  if (PRIVILEGED.test(`${fn.file.path} ${fn.name}`)) return true;
  return route ? PRIVILEGED.test(`${route.path} ${authNames(route)}`) : owner !== undefined && guardsMembers(owner);
}

function idFromRequest(call: Code): Code[] | undefined {
  const values = call.args
    .flatMap((arg) => (arg.kind === "function" ? [] : [arg, ...arg.all("name", "member", "index", "call")]))
    .slice(0, 40);
  const taints = values.flatMap((value) =>
    trace(/^(Number|parseInt|int|ObjectId)$/.test(value.name) ? (value.args[0] ?? value) : value, { anyType: true }),
  );
  return taints.find(({ fromRequest, path }) => fromRequest && /\b(id|pk|uuid)$/.test(words(path.at(-1) ?? "")))?.trail;
}

export const idor: Rule = {
  title: "A record is fetched by id with no check of its owner",
  cwe: 639,
  severity: "critical",
  certain: false,
  help: "A route loads or changes a record by an id from the request, and never ties it to the caller, though other code scopes the same model to its owner or its schema gives it one. Routes for administrators are left alone.",
  remedy: "Add the owner to the query, or compare the record's owner with the caller before using it.",
  cues: inputCues,
  inCode(file) {
    const reported = new Set<Code>();
    return lookUpsIn(file).flatMap((at): Hit[] => {
      const route = routeAround(at);
      // A handler may be routed in another file, and Rails loads the record in a filter.
      const fn = route?.handler ?? at.ancestors().findLast(({ kind }) => kind === "function");
      if (!fn || reported.has(fn) || checksOwner(fn) || isPrivileged(route, fn)) return [];
      const trail = idFromRequest(at);
      const model = trail && modelOf(at);
      if (!model) return [];
      reported.add(fn);
      return [
        {
          at,
          trail,
          message: `${route ? describeRoute(route) : `\`${fn.name}\``} reaches any ${model} whose id the caller supplies. Elsewhere a ${model} belongs to someone.`,
          async provided(change) {
            if (ownedModels(file).has(model)) return true;
            const before = await change.base.code(file.path);
            const others = await change.neighbours(file.path, `(?i)${model.replace(/y$/, "")}`);
            if ([before ?? [], others].flat().some((other) => ownedModels(other).has(model))) return true;
            const schema = (await change.search(String.raw`(?i)^model \w+ \{`, "*.prisma")).find(({ text }) =>
              text.toLowerCase().startsWith(`model ${model} {`),
            );
            const fields = schema && (await change.head.text(schema.path))?.split(schema.text)[1]?.split("\n}")[0];
            return /^\s*(user|owner|tenant)_?id\b/im.test(fields ?? "");
          },
        },
      ];
    });
  },
};
