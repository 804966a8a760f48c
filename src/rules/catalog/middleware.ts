import { basename } from "node:path/posix";
import { type Change, isProductCode } from "../change.ts";
import { memoized } from "../code/code.ts";
import { rootOf, words } from "../code/names.ts";
import type { Route } from "../code/routes.ts";

/** The statements that set up middleware or mount a router, each on one line. */
const mountings = memoized(async (change: Change) => {
  const matches = (
    await change.search(
      String.raw`\.(use|Use|Mount|Group|register|include_router|register_blueprint|add_middleware)\(|before_action|APP_GUARD|useGlobalGuards|anyRequest\(|RequiredMiddleware|Rack::Attack|DEFAULT_(PERMISSION|THROTTLE)_CLASSES|default_limits`,
    )
  ).filter(({ path }) => isProductCode(path));
  const joined = matches.map(async ({ path, line, text }) => {
    const rest = text.endsWith("(") ? (await change.head.text(path))?.split("\n", line + 6).slice(line) : [];
    return {
      path,
      text:
        text +
        (rest ?? [])
          .join("\n")
          .split(/^\s*\)/m)[0]
          ?.replace(/\s*\n\s*/g, " "),
    };
  });
  return Promise.all(joined);
});

/** Whether middleware that is set up in another file covers the route. */
async function isCoveredElsewhere(route: Route, change: Change, middleware: RegExp): Promise<boolean> {
  const { file } = route.at;
  const ownNames = [
    basename(file.path).replace(/\..*/, ""),
    rootOf(route.at).name,
    route.at.enclosing("function")?.name ?? "",
  ].filter((name) => name.length > 3);
  const lines = await mountings(change);
  const parent = route.at.enclosing("class")?.subject?.text.replace(/.*(<|::)\s*/, "") ?? "";
  return lines.some(({ path, text }) => {
    if (path === file.path || !middleware.test(text.replace(/["'][^"']*["']/g, ""))) return false;
    if (text.includes("before_action"))
      return (
        [words(parent), "application controller"].includes(words(basename(path, ".rb"))) && !/skip_|only:/.test(text)
      );
    const prefix = /\(\s*["'](\/[^"'*]*)/.exec(text)?.[1];
    const mountsIt = ownNames.some((name) => text.toLowerCase().includes(name.toLowerCase()));
    const isAppWide =
      !/\.\w+\(/.test(text) ||
      /anyRequest|Global|::/.test(text) ||
      (/^\s*(app|server|e|engine)\.\w+\(/.test(text) && !/,|[rR]out/.test(text.replace(/\([^()]*\)(?=\))/, "")));
    return prefix ? text.includes(",") && (route.path.startsWith(prefix) || mountsIt) : mountsIt || isAppWide;
  });
}

/** Next.js runs `middleware.ts` before each route that its matcher lists. */
async function isCoveredByEdge({ path, at }: Route, change: Change, middleware: RegExp): Promise<boolean> {
  const root = /^(.*?)\b(app|pages)\//.exec(at.file.path)?.[1];
  if (root === undefined || at.file.language !== "javascript") return false;
  const present = await change.paths();
  const paths = ["middleware.ts", "middleware.js", "proxy.ts"]
    .map((name) => root + name)
    .filter((name) => present.has(name));
  const texts = await Promise.all(paths.map((name) => change.head.text(name)));
  return texts.some((text = "") => {
    const prefixes = [...(/matcher:\s*(\[[^\]]*\]|".*"|'.*')/.exec(text)?.[1] ?? '"/"').matchAll(/["'](\/[\w/-]*)/g)];
    return (
      middleware.test(text) &&
      !text.includes("(?!api") &&
      prefixes.some(([, prefix = ""]) => path.startsWith(prefix.replace(/\/$/, "")))
    );
  });
}

export const isCovered = async (route: Route, change: Change, middleware: RegExp) =>
  (await isCoveredElsewhere(route, change, middleware)) || isCoveredByEdge(route, change, middleware);
