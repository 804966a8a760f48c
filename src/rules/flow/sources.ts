import { type Binding, bindingsOf } from "../code/bindings.ts";
import { byLanguage, type Code, type CodeFile, type Language, memoized, type Source } from "../code/code.ts";
import { type Cue, cuesFor } from "../code/cues.ts";
import { is, keyOf, names, pathsOf, rootOf } from "../code/names.ts";
import { parametersOf } from "../code/parameters.ts";
import { routeCues, routeOf } from "../code/routes.ts";

/** What the sender of a request controls. */
const REQUEST_DATA: Record<Language, string> = {
  javascript: `
    (req|request|Request|NextRequest|NextApiRequest|FastifyRequest).(query|queries|body|payload|params|param|headers|header|get|cookies|file|files)
    (req|request|Request|NextRequest).(json|text|formData|parseBody|valid|arrayBuffer) ^req.(url|path|originalUrl)
    ^(ctx|context).(query|params|headers|cookies) ^event.(body|queryStringParameters|pathParameters|params)
    searchParams ^(*/)?(next/navigation|react-router|react-router-dom|react).(useSearchParams|useParams) ^useSearchParams
    useRouter.query $route.(query|params) useRoute.(query|params) location.(search|hash) document.(URL|referrer)
    ^(h3.)?(getQuery|readBody|getRouterParam|getRouterParams|getHeader|getCookie)`,
  python: `
    request.(args|form|values|json|get_json|data|get_data|files|cookies|headers|view_args|stream|referrer)
    request.(GET|POST|FILES|COOKIES|META|body|query_params|path_params|query|match_info|post|params)
    Request.(query_params|path_params|json|body|form|headers|cookies) ^self.(get_argument|get_query_argument|get_body_argument|get_cookie)`,
  go: `
    http.Request.(FormValue|PostFormValue|PathValue|FormFile|Form|PostForm|Body|Cookie|Referer|Header.Get|URL.Query|URL.Path)
    (gin.Context|echo.Context|fiber.Ctx).(*Query*|Param|Params|*PostForm|FormValue|FormFile|GetHeader|Cookie|Body|GetRawData)
    (gin.Context|echo.Context|fiber.Ctx).(*Bind*|BodyParser|Request.(Body|FormValue|URL.Query|URL.Path|Header.Get))
    fiber.Ctx.Get chi.URLParam mux.Vars httprouter.Params.ByName`,
  java: `
    (HttpServletRequest|ServletRequest|WebRequest).(getParameter*|getHeader|getQueryString|getCookies|getInputStream|getReader|getPart|getPathInfo)
    (Context|ServerRequest|RoutingContext).(queryParam|pathParam|formParam|pathVariable|body) ^(ctx|req).(queryParam|queryParams|pathParam|formParam)`,
  ruby: "^(params|cookies) ^request.(params|body|raw_post|headers|referer|referrer|query_parameters|cookies)",
};

const IS_REQUEST_DATA = byLanguage((language) => names(REQUEST_DATA[language]));

/** Spring, JAX-RS and NestJS mark the parameters that they fill from the request. */
const INPUT_MARK =
  /^(Request(Param|Body|Header|Part)|PathVariable|CookieValue|ModelAttribute|(Query|Path|Form|Header)Param|Query|Param|Body|Headers|UploadedFile)$/;
const INJECTED = /Depends|Security|Request\b|Response|Session|BackgroundTasks|Dep\b|Current[A-Z]/;
const PASSED_IN_CONTEXT = /^(params|query|body|searchParams)$/;

const FILLED_BY_FRAMEWORK = new RegExp(
  String.raw`@(\S*\.)?${INPUT_MARK.source.slice(1, -1)}\b|\b(addEventListener|searchParams|FormData)\b`,
);
const INPUT_CUES = byLanguage((language) => [...cuesFor(REQUEST_DATA[language]), { holds: [FILLED_BY_FRAMEWORK] }]);

/** Nothing comes from a request in a file that meets none of these. */
export const inputCues = (file: Source): Cue[] => [...INPUT_CUES[file.language], ...routeCues(file)];

/** The path under which request data is known, if the expression reads some. */
export function requestData(node: Code): string | undefined {
  const { language } = node.file;
  // Ruby's `params` is a method. A variable of that name is something else.
  if (node.kind === "name" && (language !== "ruby" || !isRubyWebCode(node.file) || bindingsOf(node).length > 0))
    return undefined;
  return is(node, IS_REQUEST_DATA[language])
    ? pathsOf(node).findLast((path) => IS_REQUEST_DATA[language].test(path))
    : undefined;
}

const isRubyWebCode = memoized(
  ({ path, text }: CodeFile) =>
    /(controller|helper)s?\b/.test(path) || /^\s*(get|post|put|patch|delete)\b.* do\b|Controller\b/m.test(text),
);

/** Whether a framework fills the name from the request, or it is destructured from one. */
export function isRequestBinding({ at, parameter, value, fields: [field] }: Binding): boolean {
  const { language } = at.file;
  if (value && field) return pathsOf(value).some((path) => IS_REQUEST_DATA[language].test(`${path}.${field}`));
  if (!parameter) return false;
  const { node, owner, name } = parameter;
  if (node.decorators.some((mark) => INPUT_MARK.test(mark.name))) return true;
  // Any window can post a message to this one.
  const listener = owner.enclosing("call");
  if (listener?.name === "addEventListener" && keyOf(listener.args[0]) === "message")
    return !owner.text.includes(".origin");
  if (field === "searchParams" || node.declaredType === "FormData") return true;
  if (field)
    return PASSED_IN_CONTEXT.test(field) && (routeOf(owner) !== undefined || /(^|\/)page\./.test(at.file.path));
  if (!routeOf(owner)) return false;
  if (language === "java") return node.decorators.length === 0 && node.declaredType === "String";
  return (
    language === "ruby" ||
    (language === "python" && !/^(self|request|user|current_user|db)$/.test(name) && !INJECTED.test(node.text))
  );
}

/** An HTTP client has a `request` too, so in these languages the name alone is no proof of a server. */
export function isSurelyServed(source: Code): boolean {
  const { language, text } = source.file;
  const root = rootOf(source);
  if (!/^(req|request|ctx|context|event)$/.test(root.name) && !pathsOf(source).join().includes("searchParams"))
    return true;
  if (language === "python")
    return /\b(flask|django|fastapi|starlette|rest_framework|quart|aiohttp|sanic)\b/.test(text.slice(0, 4000));
  if (language !== "javascript") return true;
  return source
    .ancestors()
    .some(
      (outer) =>
        outer.kind === "function" &&
        (routeOf(outer) || parametersOf(outer).some(({ name }) => /^_?(res|response|reply|next)$/.test(name))),
    );
}
