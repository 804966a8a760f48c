import { posix } from "node:path";
import { addTo } from "../../core/collections.ts";
import { type ChangedFile, linesOf } from "../../core/diff.ts";
import { isTest } from "../../core/paths.ts";
import { count, listSome } from "../../core/text.ts";
import { type Change, isProductCode } from "../change.ts";
import type { Code, CodeFile, Language } from "../code/code.ts";
import type { Cue } from "../code/cues.ts";
import { accepts, type Definition, definitionsIn, usesOf } from "../code/definitions.ts";
import { withoutExtension } from "../code/imports.ts";
import { globOf, languageOf } from "../code/parse.ts";
import { meeting } from "../outline/links.ts";
import { parseAround, parsePieces } from "../outline/parts.ts";
import type { Report, Rule } from "../rule.ts";
import { type Break, breaksIn, mayRemain } from "./breaks.ts";

const NAMES_PER_SEARCH = 300;
const MAX_USERS = 300;
const NOT_DEFINED = String.raw`(?<!\b(def|class) )`;

/** A Go package, a Ruby class and a Java class can each be defined in another file than before. */
async function hasMoved({ before, file }: Break, change: Change, candidates: string[]): Promise<boolean> {
  if (/javascript|python/.test(before.at.file.language)) return false;
  for (const path of candidates.filter(
    (other) => change.file(other) && (other !== file.path || file.status === "renamed"),
  )) {
    if (definitionsIn(await change.head.code(path)).has(`${before.owner}.${before.name}`)) return true;
  }
  return false;
}

function describe({ file, before, after }: Break, uses: Code[]): Report {
  const places = [...new Set(uses.map((use) => `\`${use.file.path}:${use.line}\``))];
  const removedAt = () => linesOf(file, "-").find(({ text }) => text.includes(before.name))?.line ?? 1;
  const fault = after
    ? `now takes (${after.overloads[0]?.args.map(({ text }) => text).join(", ")})`
    : `is gone from \`${file.oldPath}\``;
  return {
    path: file.path,
    line: after?.at.line ?? removedAt(),
    code: `${before.owner}.${before.name}`,
    message: `\`${before.name}\` ${fault}, but ${count(places.length, "place")} still ${places.length === 1 ? "uses" : "use"} it the old way: ${listSome(places)}.`,
    // These languages find a method at run time, from the value.
    doubtful: before.owner !== "" && !/go|java$/.test(before.at.file.language),
  };
}

const wordOf = ({ before }: Break) => before.name.replace(/\W/g, "");

/** For each name, the files in the language that hold it. */
async function mentionsOf(names: string[], language: Language, change: Change): Promise<Map<string, string[]>> {
  const mentions = new Map<string, string[]>();
  for (let at = 0; at < names.length; at += NAMES_PER_SEARCH) {
    const pattern = String.raw`\b(${names.slice(at, at + NAMES_PER_SEARCH).join("|")})\b`;
    const named = new RegExp(pattern, "g");
    for (const { path, text } of await change.search(pattern, globOf(language)))
      for (const name of text.match(named) ?? []) if (mentions.get(name)?.at(-1) !== path) addTo(mentions, name, path);
  }
  return mentions;
}

async function usersOf({ file, before }: Break, paths: string[], change: Change): Promise<string[]> {
  const hint = before.at.file.language === "go" ? "" : before.owner || posix.basename(withoutExtension(file.oldPath));
  const others = paths.filter((other) => other !== file.path).slice(0, MAX_USERS);
  const texts = await Promise.all(others.map((path) => change.head.text(path)));
  return others.filter((_, at) => texts[at]?.includes(hint));
}

function staleUses({ before, after }: Break, user: CodeFile | undefined): Code[] {
  const uses = user ? usesOf(before, user) : [];
  const fits = ({ overloads }: Definition, use: Code) => overloads.some((fn) => accepts(fn, use));
  return after ? uses.filter((use) => use.kind === "call" && fits(before, use) && !fits(after, use)) : uses;
}

const anyOf = (names: string[], lead = "") =>
  new RegExp(String.raw`\b${lead}(${[...new Set(names)].map((name) => name.replace(/\W/g, "")).join("|")})\b`);
const ownerOf = ({ before }: Break) => before.owner;

/** A use names the definition, and its owner if it has one. */
function useCues(breaks: Break[]): Cue[] {
  return [breaks.filter(ownerOf), breaks.filter((broken) => !ownerOf(broken))]
    .filter((some) => some.length > 0)
    .map((some) => ({ reaches: [wordOf, ownerOf].map((nameOf) => anyOf(some.map(nameOf), NOT_DEFINED)) }));
}

/** False if the pieces that name these definitions show no stale use. The rest of the file may shadow one. */
async function mayBeStale(breaks: Break[], path: string, change: Change): Promise<boolean> {
  const outline = await change.head.outline(path);
  const pieces = outline && useCues(breaks).flatMap((cue) => meeting(outline, cue));
  const part = pieces && (await parseAround(outline, pieces));
  return !part || breaks.some((broken) => staleUses(broken, part).length > 0);
}

/** Those of a file's breaks that it does not make up for in some other way. */
async function unexcused(file: ChangedFile, breaks: Break[], change: Change): Promise<Break[]> {
  const missing = breaks.filter(({ after, isHidden }) => !after && !isHidden);
  if (missing.length === 0 || file.status === "deleted") return breaks;
  const named = anyOf([...missing.map(wordOf), ...missing.map(ownerOf)].filter(Boolean));
  const outline = await change.head.outline(file.path);
  const pieces = outline?.pieces.filter(({ kind, code }) => kind === "container" || named.test(code)) ?? [];
  const code = (outline && (await parsePieces(outline, pieces))) ?? (await change.head.code(file.path));
  const excused = new Set(missing.filter((broken) => !code || mayRemain(broken, code)));
  return breaks.filter((broken) => !excused.has(broken));
}

async function reportsIn(language: Language, breaks: Break[], change: Change): Promise<Report[]> {
  const mentions = await mentionsOf([...new Set(breaks.map(wordOf))].filter(Boolean), language, change);
  const pathsFor = (broken: Break) => mentions.get(wordOf(broken)) ?? [];
  const users = await Promise.all(breaks.map((broken) => usersOf(broken, pathsFor(broken), change)));
  const byUser = new Map<string, Break[]>();
  for (const [at, broken] of breaks.entries()) for (const path of users[at] ?? []) addTo(byUser, path, broken);
  const stale = new Map(breaks.map((broken): [Break, Code[]] => [broken, []]));
  for (const path of [...byUser.keys()].sort()) {
    const used = byUser.get(path) ?? [];
    if (!(await mayBeStale(used, path, change))) continue;
    const user = await change.head.code(path);
    for (const broken of used) stale.get(broken)?.push(...staleUses(broken, user));
  }
  const byFile = new Map<ChangedFile, Break[]>();
  for (const [broken, uses] of stale) if (uses.length > 0) addTo(byFile, broken.file, broken);
  const reports: Report[] = [];
  for (const [file, used] of byFile) {
    for (const broken of await unexcused(file, used, change))
      if (broken.after || !(await hasMoved(broken, change, pathsFor(broken))))
        reports.push(describe(broken, stale.get(broken) ?? []));
  }
  return reports;
}

export const staleCaller: Rule = {
  title: "Other code still uses a changed definition the old way",
  severity: "critical",
  certain: true,
  help: "A function, method, class or constant is removed, renamed or given other parameters, and another file still imports it or calls it with arguments that no longer fit. Uses are followed through imports and declared types.",
  remedy: "Update those uses, or keep the old form working.",
  async inChange(change) {
    const files = change.files.filter(
      ({ status, path, oldPath }) =>
        status !== "added" && languageOf(oldPath) && !isTest(oldPath) && isProductCode(path),
    );
    const byLanguage = new Map<Language, Break[]>();
    for (const broken of (await Promise.all(files.map((file) => breaksIn(file, change)))).flat())
      addTo(byLanguage, broken.before.at.file.language, broken);
    const languages = [...byLanguage.keys()].sort();
    return (await Promise.all(languages.map((each) => reportsIn(each, byLanguage.get(each) ?? [], change)))).flat();
  },
};
