import { posix } from "node:path";
import { type ChangedFile, linesOf } from "../../core/diff.ts";
import { isTest } from "../../core/paths.ts";
import { count, listSome } from "../../core/text.ts";
import { type Change, editsCode } from "../change.ts";
import type { Code, CodeFile } from "../code/code.ts";
import { accepts, type Definition, definitionsIn, usesOf } from "../code/definitions.ts";
import { withoutExtension } from "../code/imports.ts";
import { languageOf } from "../code/parse.ts";
import type { Report, Rule } from "../rule.ts";

const MAX_NAMES = 300;
const MAX_USERS = 300;

const signature = ({ overloads }: Definition) =>
  overloads.map((fn) => fn.args.map(({ text }) => text).join()).join(";");
const isExported = ({ at }: Definition) => at.ancestors().some(({ type }) => type === "export_statement");

interface Break {
  file: ChangedFile;
  before: Definition;
  after?: Definition;
}

const DEFINES =
  /\b(def|func|function|class|module|export|exports|public|protected|static)\b|^(const |var )?\w+ *[:=]|^\s*[\w<>[\], ]+\(.*\).*\{$/;

/** Whether the diff touches a definition's first line or its parameters. If not, the base need not be parsed. */
function editsSignature(file: ChangedFile, code: CodeFile): boolean {
  const edited = file.hunks.flatMap(({ lines }) => lines).filter(({ sign }) => sign !== " ");
  const lines = new Set(edited.map(({ line }) => line));
  const isEdited = ({ line, endLine }: Code) =>
    Array.from({ length: endLine - line + 1 }).some((_, offset) => lines.has(line + offset));
  return (
    edited.some(({ sign, text }) => sign === "-" && DEFINES.test(text.slice(0, 300))) ||
    code.all("function").some((fn) => isEdited(fn.child("parameters") ?? fn))
  );
}

async function breaksIn(file: ChangedFile, change: Change): Promise<Break[]> {
  if (file.status === "modified" && !editsCode(file)) return [];
  const code = await change.code(file.path);
  if (code ? file.status === "modified" && !editsSignature(file, code) : file.status !== "deleted") return [];
  const now = definitionsIn(
    file.status === "renamed" && code?.language !== "ruby" && !/go|java/.test(code?.language ?? "") ? undefined : code,
  );
  // A name that the file still holds in any form may be re-exported, inherited or generated.
  const stillNamed = new Set(
    file.status === "modified"
      ? code?.root
          .all("name", "pair")
          .flatMap(({ name, parent, field }) => (field === "function" || parent?.kind === "call" ? [] : name))
      : [],
  );
  const isOpenEnded =
    /export \* from|import \*$|__getattr__|method_missing|\.\.\.require|\b(alias|delegate|attr_\w+|define_method|include|extend) /m.test(
      code?.text ?? "",
    );
  return [...definitionsIn(await change.oldCode(file.path))].flatMap(([key, before]): Break[] => {
    const after = now.get(key);
    if (
      after &&
      isExported(before) &&
      !isExported(after) &&
      !new RegExp(`export (default |\\{[^}]*\\b)${before.name.replaceAll("$", "\\$")}\\b`).test(code?.text ?? "")
    )
      return [{ file, before }];
    if (after)
      return signature(before) === signature(after) || after.overloads.length === 0 ? [] : [{ file, before, after }];
    const inherits =
      before.owner &&
      code
        ?.all("class")
        .some(
          ({ name, subject, decorators }) =>
            name.endsWith(before.owner) &&
            ((subject && !/Application|Base$/.test(subject.text)) ||
              decorators.some((mark) => /Data|Getter|Setter|Value/.test(mark.name))),
        );
    return stillNamed.has(before.name) || isOpenEnded || inherits ? [] : [{ file, before }];
  });
}

/** A Go package, a Ruby class and a Java class can each be defined in another file than before. */
async function hasMoved({ before, file }: Break, change: Change, candidates: string[]): Promise<boolean> {
  if (/javascript|python/.test(before.at.file.language)) return false;
  for (const path of candidates.filter(
    (other) => change.file(other) && (other !== file.path || file.status === "renamed"),
  )) {
    if (definitionsIn(await change.code(path)).has(`${before.owner}.${before.name}`)) return true;
  }
  return false;
}

function describe({ file, before, after }: Break, uses: Code[]): Report {
  const places = [...new Set(uses.map((use) => `\`${use.file.path}:${use.line}\``))];
  const removedAt = linesOf(file, "-").find(({ text }) => text.includes(before.name))?.line ?? 1;
  const fault = after
    ? `now takes (${after.overloads[0]?.args.map(({ text }) => text).join(", ")})`
    : `is gone from \`${file.oldPath}\``;
  return {
    path: file.path,
    line: after?.at.line ?? removedAt,
    code: `${before.owner}.${before.name}`,
    message: `\`${before.name}\` ${fault}, but ${count(places.length, "place")} still ${places.length === 1 ? "uses" : "use"} it the old way: ${listSome(places)}.`,
    // These languages find a method at run time, from the value.
    doubtful: before.owner !== "" && !/go|java$/.test(before.at.file.language),
  };
}

export const staleCaller: Rule = {
  title: "Other code still uses a changed definition the old way",
  severity: "critical",
  certain: true,
  help: "A function, method, class or constant is removed, renamed or given other parameters, and another file still imports it or calls it with arguments that no longer fit. Uses are followed through imports and declared types.",
  remedy: "Update those uses, or keep the old form working.",
  async inChange(change) {
    const breaks: Break[] = [];
    for (const file of change.files.filter(
      ({ status, oldPath }) => status !== "added" && languageOf(oldPath) && !isTest(oldPath),
    ))
      breaks.push(...(await breaksIn(file, change)));
    const names = [...new Set(breaks.map(({ before }) => before.name.replace(/\W/g, "")))]
      .filter(Boolean)
      .slice(0, MAX_NAMES);
    if (names.length === 0) return [];
    const matches = await change.search(String.raw`\b(${names.join("|")})\b`);
    await change.load("head", [...new Set(matches.map(({ path }) => path))].filter(languageOf));
    const reports: Report[] = [];
    for (const broken of breaks) {
      const { file, before, after } = broken;
      const name = before.name.replace(/\W/g, "");
      const paths = [...new Set(matches.filter(({ text }) => text.includes(name)).map(({ path }) => path))].filter(
        (path) => languageOf(path) === before.at.file.language,
      );
      if (!after && (await hasMoved(broken, change, paths))) continue;
      const uses: Code[] = [];
      const hint = before.owner || posix.basename(withoutExtension(file.oldPath));
      for (const path of paths.filter((other) => other !== file.path).slice(0, MAX_USERS)) {
        const user =
          (before.at.file.language === "go" || (await change.text("head", path))?.includes(hint)) &&
          (await change.code(path));
        if (user) uses.push(...usesOf(before, user));
      }
      const fits = ({ overloads }: Definition, use: Code) => overloads.some((fn) => accepts(fn, use));
      const stale = after ? uses.filter((use) => use.kind === "call" && fits(before, use) && !fits(after, use)) : uses;
      if (stale.length > 0) reports.push(describe(broken, stale));
    }
    return reports;
  },
};
