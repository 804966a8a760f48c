import type { ChangedFile } from "../../core/diff.ts";
import { type Change, editsCode } from "../change.ts";
import { type Code, type CodeFile, memoized } from "../code/code.ts";
import { type Definition, definitionsIn } from "../code/definitions.ts";
import { type Parameter, parametersOf } from "../code/parameters.ts";
import { languageOf } from "../code/parse.ts";
import { declaredBy } from "../outline/gifts.ts";
import { parsePieces } from "../outline/parts.ts";
import type { Outline, Piece } from "../outline/pieces.ts";

/** A definition that is gone, or takes other parameters. */
export interface Break {
  file: ChangedFile;
  before: Definition;
  after?: Definition;
  /** It is still there, and no longer exported. */
  isHidden?: boolean;
}

const DEFINES_NOTHING = /^(import|from) |^(export |declare )*(interface|type) \w/;
const OPEN_ENDED =
  /export \* from|import \*$|__getattr__|method_missing|\.\.\.require|\b(alias|delegate|attr_\w+|define_method|include|extend) /m;

/** All of a piece that other files can depend on. */
const faceOf = ({ container, kind, heading, code }: Piece): string =>
  `${container ? faceOf(container) : ""}\n${kind === "statement" ? code : heading}`;

/** The base and the head, with at least the definitions whose first lines differ, their namesakes and the classes. */
async function sidesOf(file: ChangedFile, change: Change): Promise<(CodeFile | undefined)[] | undefined> {
  const old = file.status === "modified" && (await change.base.outline(file.path));
  const current = old && (await change.head.outline(file.path));
  if (old && current) {
    const namesOf = (piece: Piece) =>
      old.language !== "go" && old.language !== "java" && DEFINES_NOTHING.test(piece.heading)
        ? []
        : declaredBy(piece, old.language);
    const faces = new Set(current.pieces.map(faceOf));
    const names = new Set(old.pieces.filter((piece) => !faces.has(faceOf(piece))).flatMap(namesOf));
    if (names.size === 0) return undefined;
    const isChosen = (piece: Piece) => piece.kind === "container" || namesOf(piece).some((name) => names.has(name));
    const partOf = (outline: Outline) => parsePieces(outline, outline.pieces.filter(isChosen), { hollow: true });
    const parts = [await partOf(old), await partOf(current)];
    if (parts.every(Boolean)) return parts;
  }
  const code = file.status === "deleted" ? undefined : await change.head.code(file.path);
  return code || file.status === "deleted" ? [await change.base.code(file.path), code] : undefined;
}

const isExported = ({ at }: Definition) => at.ancestors().some(({ type }) => type === "export_statement");

/** Whether every call that fitted the old parameters fits the new ones. */
function widens(old: Code, now: Code): boolean {
  const rankOf = ({ rest, keyword }: Parameter) => 2 * Number(keyword) + Number(rest);
  return [0, 1, 2, 3].every((rank) => {
    const [was = [], is = []] = [old, now].map((fn) => parametersOf(fn).filter((each) => rankOf(each) === rank));
    return (
      was.length <= is.length &&
      is.every(({ name, optional, rest }, at) => {
        const before = was[at];
        return before ? name === before.name && (optional || !before.optional) : optional || rest;
      })
    );
  });
}

/** What the change does to a file's definitions, by their first lines. One that is missing `mayRemain`. */
export async function breaksIn(file: ChangedFile, change: Change): Promise<Break[]> {
  const [old, current] = ((file.status !== "modified" || editsCode(file)) && (await sidesOf(file, change))) || [];
  // In these languages a module is known by its path.
  const isLeft = file.status === "renamed" && /javascript|python/.test(languageOf(file.path) ?? "");
  const now = definitionsIn(isLeft ? undefined : current);
  return [...definitionsIn(old)].flatMap(([key, before]): Break[] => {
    const after = now.get(key);
    if (!after) return [{ file, before }];
    const exportsByName = () =>
      new RegExp(`export (default |\\{[^}]*\\b)${before.name.replaceAll("$", "\\$")}\\b`).test(current?.text ?? "");
    if (isExported(before) && !isExported(after) && !exportsByName()) return [{ file, before, isHidden: true }];
    const fits = before.overloads.every((fn) => after.overloads.some((other) => widens(fn, other)));
    return fits || after.overloads.length === 0 ? [] : [{ file, before, after }];
  });
}

const isOpenEnded = memoized(({ text }: CodeFile) => OPEN_ENDED.test(text));
const namesIn = memoized(
  ({ root }: CodeFile) =>
    new Set(
      root
        .all("name", "pair")
        .flatMap(({ name, parent, field }) => (field === "function" || parent?.kind === "call" ? [] : name)),
    ),
);

/** A name that the file still holds in any form may be re-exported, inherited or generated. */
export function mayRemain({ file, before: { name, owner } }: Break, code: CodeFile): boolean {
  if (isOpenEnded(code) || (file.status === "modified" && namesIn(code).has(name))) return true;
  return code
    .all("class")
    .some(
      ({ name, subject, decorators }) =>
        owner &&
        name.endsWith(owner) &&
        ((subject && !/Application|Base$/.test(subject.text)) ||
          decorators.some((mark) => /Data|Getter|Setter|Value/.test(mark.name))),
    );
}
