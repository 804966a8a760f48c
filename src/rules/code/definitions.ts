import { posix } from "node:path";
import { addTo, remembered } from "../../core/collections.ts";
import { bindingsOf } from "./bindings.ts";
import { type Code, type CodeFile, memoized } from "./code.ts";
import { importsOf, meansModule } from "./imports.ts";
import { pathsOf } from "./names.ts";
import { passedParameters } from "./parameters.ts";

/** Something that other files can use. */
export interface Definition {
  at: Code;
  name: string;
  /** The class or Go type that it belongs to. */
  owner: string;
  /** Its function, if it is one. Java may have several. */
  overloads: Code[];
}

export function definitionsIn(file: CodeFile | undefined): Map<string, Definition> {
  const definitions = new Map<string, Definition>();
  for (const at of file?.root.all("function", "class", "assign") ?? []) {
    const outer = at.scope;
    const name = at.kind === "assign" ? at.subject?.name : at.name;
    const isField =
      at.kind === "assign" &&
      (outer ||
        at.type === "field_declaration" ||
        at.type === "property_signature" ||
        (at.subject?.subject && !/exports$/.test(at.subject.subject.text)));
    if (!name || isField || outer?.kind === "function" || at.parent?.kind === "collection") continue;
    const owner =
      outer?.name.replace(/.*::/, "") ?? at.child("receiver")?.children[0]?.declaredType.replace(/^\*|\[.*/g, "") ?? "";
    const fn = at.kind === "assign" ? at.value : at;
    const known = remembered(definitions, `${owner}.${name}`, (): Definition => ({ at, name, owner, overloads: [] }));
    if (fn?.kind === "function") known.overloads.push(fn);
  }
  return definitions;
}

const mentionsIn = memoized((file: CodeFile) => {
  const byName = new Map<string, { at: Code; qualifier: string }[]>();
  const note = (name: string, at: Code, qualifier: string) => addTo(byName, name, { at, qualifier });
  for (const at of file.root.all("call", "member")) {
    for (const path of pathsOf(at)) {
      const isBare = !path.includes(".");
      if (!isBare || bindingsOf(at).length === 0)
        note(path.replace(/.*\./, ""), at, isBare ? "" : path.replace(/\.[^.]*$/, ""));
    }
  }
  for (const { at, name, module } of importsOf(file)) if (name) note(name, at, module);
  for (const { subject, value } of file.all("assign").filter(({ value }) => value?.name === "require")) {
    for (const item of subject?.args ?? []) note(item.name, item, pathsOf(value as Code).at(-1) ?? "");
  }
  return byName;
});

export function usesOf({ name, owner, at: { file } }: Definition, user: CodeFile): Code[] {
  const ownsIt = (qualifier: string) => {
    const module = qualifier.slice(0, -owner.length - 1);
    const isNamed = qualifier === owner || qualifier.endsWith(`.${owner}`);
    const imported = importsOf(user).find(({ local }) => local === owner);
    if (user.language === "java")
      return (
        isNamed &&
        (imported
          ? posix.dirname(file.path).endsWith(imported.module.replaceAll(".", "/"))
          : posix.basename(posix.dirname(user.path)) === posix.basename(posix.dirname(file.path)) ||
            user.text.includes(".*;"))
      );
    return (
      isNamed &&
      (user.language === "ruby" ||
        meansModule(module || (imported?.module ?? ""), user, file.path) ||
        (user.language === "go" && module === posix.basename(posix.dirname(file.path))))
    );
  };
  const mentions = mentionsIn(user).get(name.replace(/[?!]$/, "")) ?? [];
  return mentions
    .filter(({ qualifier }) => (owner ? ownsIt(qualifier) : meansModule(qualifier, user, file.path)))
    .map(({ at }) => at);
}

const isPlainJavaScript = ({ path }: CodeFile) => /\.[cm]?jsx?$/.test(path);

export function accepts(fn: Code, call: Code): boolean {
  const { language } = fn.file;
  const given = call.args.filter(
    ({ type }) => !/^(do_block|block_argument)$/.test(type) && !(type === "block" && language === "ruby"),
  );
  if (
    given.some(({ kind }) => kind === "spread") ||
    fn.decorators.some(({ name }) => language === "python" && !/method$/.test(name))
  )
    return true;
  const parameters = passedParameters(fn);
  const named = given.filter(({ kind }) => kind === "pair").map(({ name }) => name);
  // Ruby gathers loose keywords into a last hash.
  const asHash = language === "ruby" && named.length > 0 && !parameters.some(({ keyword }) => keyword);
  const positions = given.length - named.length + Number(asHash);
  const positional = parameters.filter(({ keyword }) => !keyword);
  const isFilled = parameters.every(
    (each) =>
      each.optional ||
      each.rest ||
      named.includes(each.name) ||
      (!each.keyword && positional.indexOf(each) < positions),
  );
  const hasRoom = positions <= positional.length || positional.some(({ rest }) => rest);
  const knowsNames =
    asHash ||
    parameters.some(({ rest, keyword }) => rest && keyword) ||
    named.every((name) => parameters.some((each) => each.name === name));
  // Plain JavaScript has no way to mark a parameter as optional, so one that the function tests for is taken to be.
  const isLenient =
    isPlainJavaScript(fn.file) &&
    positional
      .slice(positions)
      .every(({ name }) =>
        new RegExp(`(if \\(!?|typeof |&& |\\|\\| )${name}\\b|\\b${name}( ?\\?| \\|\\|| &&| [=!]=)`).test(fn.text),
      );
  return (isFilled && hasRoom && knowsNames) || isLenient;
}
