import type { Change } from "../change.ts";
import { functionOf } from "../code/bindings.ts";
import { type Code, type CodeFile, memoized } from "../code/code.ts";
import { identifiersIn, words } from "../code/names.ts";
import { describeRoute, type Route, routeCues, routesOf } from "../code/routes.ts";
import type { Rule } from "../rule.ts";
import { isCovered } from "./middleware.ts";

/** A search that every kind of route file answers. */
const ROUTE_FILES = String.raw`(?i)\.(get|post|put|patch|delete|route|handle(func)?)\(\s*["'\x60]([A-Z]+ )?/|@(get|post|put|patch|delete|request)(mapping)?\b|export .*\b(GET|POST|PUT|PATCH|DELETE|handler|loader)\b|def \w+\((self, )?request|class \S+Controller|^\s*(get|post) ["']/`;

const LIMITER = /limit|throttl|slow_?down|brute|captcha|turnstile|bucket|tollbooth|httprate|lockout/i;
const LIMITER_IN_BODY = /rate_?limit|limiter|throttl|captcha|turnstile|attempts|tryConsume|lockout|too_?many/i;
const AUTH_GUARD =
  /auth(?!or(?!i[sz])|Controller|Handler|Service|Schema)|(login|admin|staff|member|role|roles|user|token|key|scope)_?(required|only|allowed)|(require|ensure|verify|check|with|is|has|must|only|need)s?_?\w*(login|admin|staff|user|session|role|token|key|scope|owner|access|signature)|logged_?in|signed_?in|permission|guard|protect|secur|jwt|passport|passes_test|current_?\w*user|principal|session_user|bearer|policy|\bcan\b/i;
const AUTH_IN_BODY =
  /\bauth\b|authenticat|authori[sz]|get\w*Session|(require|ensure|verify|check|assert|validate)_?\w*(auth|login|admin|staff|user|session|role|token|key|access|permission|signature)|current_?user|getUser\b|getToken|getAuth|is_?(admin|staff)|unauthori|forbidden|constructEvent|has_perm/i;
const AUTH_IN_TEXT = /\b(req|request|locals|ctx|state)\.(user|session|auth)\b|\b40[13]\b|\bsession\[/;
const MARKED_PUBLIC =
  /\b(Public|AllowAny|PermitAll|permitAll|AllowAnonymous|SkipAuth|login_not_required|allow_unauthenticated_access)\b/;
const USUALLY_PUBLIC =
  /\b(health\w*|heartbeat|ready\w*|live(z|ness)?|ping|status|metrics|version|log ?(in|out)|sign ?(in|up|out)|register|registrations?|sessions?|forgot|reset|verify|confirm|oauth\d?|auth|callback|web ?hooks?|public|docs|openapi|swagger|robots|sitemap|favicon|static|assets|well known|csrf|contact|unsubscribe|about|home|pricing|terms|privacy|landing|token)\b/;
const GUESSABLE =
  /\b(log ?in|sign ?(in|up)|register|forgot|(reset|recover)\w*|password|otp|totp|mfa|2fa|two factor|magic link|(verify|verification|resend|send) (code|email|sms|phone|pin)|resend|(auth|oauth) (token|verify)|sessions controller create)\b/;

const isSkip = ({ name }: Code) => name === "skip_before_action";
const skipOfAuth = ({ guards }: Route) =>
  guards.find((guard) => isSkip(guard) && /authenticate|require_|login/.test(guard.text));

const guardNames = memoized((route: Route) =>
  route.guards.flatMap((guard) => (isSkip(guard) ? [] : identifiersIn(guard).split(" "))),
);

/** The handler, and the functions in its file that it calls. */
const bodiesOf = memoized((handler: Code) => [
  handler,
  ...new Set(handler.all("call").flatMap((call) => functionOf(call) ?? [])),
]);
const namesInBody = ({ handler }: Route) =>
  handler
    ? bodiesOf(handler)
        .map(({ body }) => (body ? identifiersIn(body) : ""))
        .join(" ")
    : "";

export const authNames = (route: Route) =>
  [
    ...guardNames(route),
    ...(route.handler?.args.flatMap(({ text }) =>
      /Depends|Security|Principal|Authentication|Current/.test(text) ? text : [],
    ) ?? []),
  ].filter((name) => AUTH_GUARD.test(name) && !LIMITER.test(name));

const hasAuth = memoized(
  (route: Route) =>
    authNames(route).length > 0 ||
    AUTH_IN_BODY.test(namesInBody(route)) ||
    AUTH_IN_TEXT.test(route.handler?.text ?? ""),
);

const hasLimit = memoized(
  (route: Route) => guardNames(route).some((name) => LIMITER.test(name)) || LIMITER_IN_BODY.test(namesInBody(route)),
);

const isMeantPublic = memoized(
  ({ path, guards, method }: Route) =>
    (USUALLY_PUBLIC.test(words(path)) && !/admin|internal/i.test(path) && !/PUT|PATCH|DELETE/.test(method)) ||
    (path === "/" && method === "GET") ||
    guards.some(({ text }) => MARKED_PUBLIC.test(text)),
);

const isRead = ({ method }: Route) => method === "GET";

/** How many of a file's reading and writing routes have a guard. */
const authTally = memoized((file: CodeFile) => {
  const routes = routesOf(file).filter((route) => hasAuth(route) || !isMeantPublic(route));
  const tally = (some: Route[]) => ({ all: some.length, guarded: some.filter(hasAuth).length });
  return {
    reads: tally(routes.filter(isRead)),
    any: tally(routes),
    writes: tally(routes.filter((route) => !isRead(route))),
  };
});

const isMost = (some: number, all: number) => some > 0 && some * 3 >= all * 2;

/** The nearest comparable routes decide: those of the same file that also read or also write, then the others. */
async function isAuthUsual(route: Route, change: Change): Promise<boolean> {
  const { file } = route.at;
  const sort = isRead(route) ? "reads" : "writes";
  const before = await change.base.code(file.path);
  if (before && guardedRoutes(before).has(describeRoute(route))) return true;
  const own = authTally(file);
  if (own[sort].guarded > 0) return isMost(own[sort].guarded, own[sort].all - 1);
  if (own.any.guarded > 0 && own[sort].all === 1) return isMost(own.any.guarded, own.any.all - 1) || !isRead(route);
  if (before && authTally(before)[sort].all > 0) return false;
  const others = (await change.neighbours(file.path, ROUTE_FILES)).map(authTally);
  const peers = others.some((tally) => tally[sort].all > 0) ? sort : "any";
  const sum = (field: "all" | "guarded") => others.reduce((total, tally) => total + tally[peers][field], 0);
  return isMost(sum("guarded"), sum("all"));
}

const guardedRoutes = memoized((file: CodeFile) => new Set(routesOf(file).filter(hasAuth).map(describeRoute)));

export const missingAuth: Rule = {
  title: "A route lacks the authentication that its neighbours have",
  cwe: 306,
  severity: "critical",
  certain: false,
  help: "A route has no guard, though it had one, or most routes like it in its file or nearby do, or its path is under `admin`. Sign-in, health and webhook routes, and those marked public, are left alone. The strict profile reports every other unguarded route.",
  remedy: "Add the guard that the other routes use, or mark the route as public.",
  cues: routeCues,
  inCode: (file) =>
    routesOf(file)
      .filter((route) => !hasAuth(route) && !isMeantPublic(route))
      .map((route) => ({
        at: route.at,
        identity: describeRoute(route) + (skipOfAuth(route) ? " skipped" : ""),
        trail: route.guards.filter(isSkip),
        message: `Nothing checks who calls ${describeRoute(route)}.`,
        // Opening a page or a form to everyone is usual. Opening a change or a deletion is not.
        provided: async (change) =>
          skipOfAuth(route)
            ? route.method === ""
            : (change.config.profile === "strict" ||
                /\/admin\//.test(route.path) ||
                (await isAuthUsual(route, change))) &&
              !(await isCovered(route, change, AUTH_GUARD)),
      })),
};

const changesOwnPassword = (route: Route) => /password/i.test(route.path) && authNames(route).length > 0;
const limitsAny = memoized((file: CodeFile) => routesOf(file).some(hasLimit));

export const missingRateLimit: Rule = {
  title: "A sign-in route lacks the rate limit that others have",
  cwe: 307,
  severity: "warning",
  certain: false,
  help: "A route that takes a password or a code, or sends one, has no limit, though the repository limits other routes. The strict profile reports it in any repository.",
  remedy: "Add the limiter that the other routes use.",
  cues: routeCues,
  inCode: (file) =>
    routesOf(file)
      .filter(
        (route) =>
          !isRead(route) &&
          route.method !== "DELETE" &&
          GUESSABLE.test(words(route.path)) &&
          !changesOwnPassword(route) &&
          !hasLimit(route),
      )
      .map((route) => ({
        at: route.at,
        identity: describeRoute(route),
        message: `${describeRoute(route)} can be called without limit, to guess credentials or to flood someone with messages.`,
        async provided(change) {
          const before = await change.base.code(file.path);
          const isUsual =
            limitsAny(file) ||
            (before && limitsAny(before)) ||
            (await change.neighbours(file.path, "(?i)limit|throttl|httprate")).some(limitsAny);
          return (change.config.profile === "strict" || isUsual) && !(await isCovered(route, change, LIMITER));
        },
      })),
};
