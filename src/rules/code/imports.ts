import { posix } from "node:path";
import { type Code, type CodeFile, memoized } from "./code.ts";

export interface Import {
  at: Code;
  /** As it is written. */
  module: string;
  /** The name taken from the module, if it is not the whole module or its default. */
  name?: string;
  /** What the file calls it. Empty if it binds no name. */
  local: string;
}

const unquoted = (node: Code | undefined) => node?.text.slice(1, -1) ?? "";

function javascript(at: Code): Import[] {
  const module = unquoted(at.child("source"));
  const names = at.all("name").flatMap((node): Import[] => {
    const specifier = node.parent?.type.endsWith("_specifier") ? node.parent : undefined;
    if (!specifier) return [{ at, module, local: node.name }];
    const local = at.kind === "import" ? (specifier.child("alias") ?? node).name : "";
    return node.field === "name" ? [{ at, module, name: node.name, local }] : [];
  });
  return names.length > 0 ? names : [{ at, module, local: "" }];
}

function python(at: Code): Import[] {
  const from = at.child("module_name")?.text;
  return at.children
    .filter(({ field }) => field === "name")
    .map((item) => {
      const alias = item.child("alias")?.text;
      const name = (alias ? item.child("name")?.text : item.text) ?? "";
      // `import a.b` binds `a`, which needs no translating.
      return from ? { at, module: from, name, local: alias ?? name } : { at, module: name, local: alias ?? "" };
    });
}

function go(at: Code): Import[] {
  if (at.type !== "import_spec") return [];
  const module = unquoted(at.child("path")).replace(/[/.]v\d+$/, "");
  return [{ at, module, local: at.child("name")?.text ?? module.replace(/.*\//, "") }];
}

function java(at: Code): Import[] {
  const whole = at.children[0];
  const name = whole?.child("name")?.text ?? "";
  if (at.child("asterisk")) return [{ at, module: whole?.text ?? "", local: "" }];
  return [{ at, module: whole?.child("scope")?.text ?? "", name, local: name }];
}

const READERS = { javascript, python, go, java, ruby: () => [] };

/** The module that a call such as `require("x")` loads. */
export function loadedModule(call: Code): string | undefined {
  const [first] = call.args;
  if (call.subject || first?.kind !== "string") return undefined;
  if (call.name === "require_relative") return `./${unquoted(first)}`;
  return call.name === "require" || call.name === "import" ? unquoted(first) : undefined;
}

export const importsOf = memoized((file: CodeFile): Import[] => {
  const reExports = file.root.children.filter((node) => node.type === "export_statement" && node.child("source"));
  return [
    ...[...file.all("import"), ...reExports].flatMap(READERS[file.language]),
    ...file.all("call").flatMap((at) => {
      const module = loadedModule(at);
      return module ? [{ at, module, local: "" }] : [];
    }),
  ];
});

export const withoutExtension = (path: string) =>
  path.replace(/(\/(index|__init__))?\.(\w{2,4})$/, "").replace(/\/index$/, "");

/** Whether `qualifier`, the part of a use's path before the name, means the module at `path`. */
export function meansModule(qualifier: string, user: CodeFile, path: string): boolean {
  const folder = posix.dirname(user.path);
  const endsWith = (whole: string, end: string) => `/${whole}`.endsWith(`/${end}`);
  if (user.language === "go")
    return qualifier
      ? qualifier.includes("/") && endsWith(qualifier, posix.dirname(path))
      : folder === posix.dirname(path);
  if (user.language === "python") {
    const [, dots = "", rest = ""] = /^(\.*)(.*)/.exec(qualifier) ?? [];
    const module = rest.replaceAll(".", "/");
    if (dots) return posix.join(folder, "../".repeat(dots.length - 1), module) === withoutExtension(path);
    return (
      [module, `src/${module}`, posix.join(folder, module)].includes(withoutExtension(path)) ||
      (module.includes("/") && endsWith(withoutExtension(path), module))
    );
  }
  const module = qualifier.replace(/\.[cm]?[jt]sx?$/, "");
  if (module.startsWith(".")) return withoutExtension(`${posix.join(folder, module)}.js`) === withoutExtension(path);
  return /^[@~#$]\w*\//.test(module) && endsWith(withoutExtension(path), module.replace(/^[@~#]\/|^[$#]/, ""));
}
