import { basename } from "node:path/posix";
import type { ChangedFile } from "../../core/diff.ts";
import { isProse, mayBeMigration } from "../../core/paths.ts";
import { type Change, isProductCode } from "../change.ts";
import { functionName } from "../code/bindings.ts";
import { type Code, lineFinder } from "../code/code.ts";
import { keyOf, words } from "../code/names.ts";
import { languageOf } from "../code/parse.ts";
import { HOLE, sketch } from "../code/values.ts";
import type { Report, Rule } from "../rule.ts";

/** Something that a migration takes away. */
interface Loss {
  line: number;
  code: string;
  renames: boolean;
  table: string;
  column?: string;
}

const NAME = String.raw`["\x60[]?(?:\w+["\x60\]]?\.["\x60[]?)?([\w\uFFFC]+)["\x60\]]?`;
const SQL_TABLE = new RegExp(
  String.raw`\b(?:DROP\s+(?:TABLE|SCHEMA|DATABASE)(?:\s+IF\s+EXISTS)?|TRUNCATE(?!\s+(?:ON|OR)\b)(?:\s+TABLE)?)\s+${NAME}|\bDELETE\s+FROM\s+${NAME}\s*(?:;|$)`,
  "gi",
);
const SQL_ALTER = new RegExp(String.raw`\bALTER\s+TABLE(?:\s+IF\s+EXISTS)?(?:\s+ONLY)?\s+${NAME}[^;]*`, "gi");
const SQL_COLUMN = new RegExp(
  String.raw`\b(DROP|RENAME)\s+(?!(?:CONSTRAINT|INDEX|KEY|DEFAULT|NOT|PRIMARY|FOREIGN|CHECK|IDENTITY|EXPRESSION|PARTITION|TO)\b)(?:COLUMN\s+)?(?:IF\s+EXISTS\s+)?${NAME}`,
  "gi",
);
const DOWN_SECTION = /^--\s*(\+goose down|\+migrate down|migrate:down|down\b|\/\/@undo)/im;
const DOWN_FILE = /[._/](down|rollback|undo)\.\w+$|\/U\d[^/]*\.sql$/i;
const UNDOES = /^(down|downgrade|rollback|reverse\w*|backwards?|undo|revert)(?![a-z])/i;

function lossesInSql(sql: string, lineAt: (offset: number) => number): Loss[] {
  const text = sql
    .slice(0, DOWN_SECTION.exec(sql)?.index)
    .replace(/--.*|\/\*[\s\S]*?(\*\/|$)|'[^'\n]*'/g, (skipped) => skipped.replace(/./g, " "));
  const tables = [...text.matchAll(SQL_TABLE)].map(({ index, 0: code, 1: dropped, 2: emptied }) => ({
    line: lineAt(index),
    code,
    renames: false,
    table: dropped ?? emptied ?? "",
  }));
  const columns = [...text.matchAll(SQL_ALTER)].flatMap(({ index: start, 0: statement, 1: table = "" }) =>
    [...statement.matchAll(SQL_COLUMN)].map(({ index, 0: code, 1: verb = "", 2: column }) => ({
      line: lineAt(start + index),
      code,
      renames: /rename/i.test(verb),
      table,
      column,
    })),
  );
  return [...tables, ...columns];
}

function lossesInCall(call: Code): Loss[] {
  const isUndoing = (outer: Code) => UNDOES.test(outer.kind === "function" ? functionName(outer) : outer.name);
  if (call.ancestors().some(isUndoing)) return [];
  const operation = words(call.name);
  const given = call.args.flatMap((arg) => keyOf(arg.kind === "pair" ? arg.value : arg) ?? []);
  const loss = { line: call.line, code: call.text, renames: operation.startsWith("rename") };
  if (/^(drop (table|collection|join table)( if exists)?|delete model|truncate( table)?)$/.test(operation))
    return [{ ...loss, table: given[0] ?? "" }];
  const inTable = /^(remove|rename)$/.test(operation) && call.subject?.name === "t";
  if (
    inTable ||
    /^(drop|remove|rename) (columns?|field|reference)$/.test(operation) ||
    (operation === "alter column" && call.text.includes("new_column_name"))
  ) {
    // A table builder's callback names only the column.
    const outer = call.enclosing("function")?.enclosing("call")?.args[0];
    const [table = "", column] =
      call.subject && outer && keyOf(outer) ? [keyOf(outer), ...given] : given.length === 1 ? ["", ...given] : given;
    return [{ ...loss, renames: loss.renames || operation === "alter column", table, column }];
  }
  const [sql] = call.args
    .flatMap((arg) => (arg.kind === "pair" ? (arg.name === "sql" && arg.value) || [] : arg))
    .filter((arg) => sketch(arg) !== HOLE);
  const text = sql ? sketch(sql) : "";
  return lossesInSql(text, (offset) => (sql?.args[0] ?? call).line + lineFinder(text)(offset) - 1);
}

export const isMigrationFile = (path: string, isKnown = mayBeMigration) => isKnown(path) && !DOWN_FILE.test(path);

async function lossesIn(file: ChangedFile, change: Change): Promise<Loss[]> {
  const text = (await change.head.text(file.path)) ?? "";
  const code = await change.head.code(file.path);
  const losses = file.path.endsWith(".sql")
    ? lossesInSql(text, lineFinder(text))
    : (code?.all("call").flatMap(lossesInCall) ?? []);
  const added = new Set(change.newLines(file).map(({ line }) => line));
  // A scratch table, or SQLite's way of altering one: make a copy, drop the old one, and rename.
  const isRebuilt = ({ table, column }: Loss) =>
    !column &&
    new RegExp(`(CREATE\\s+TEMP\\w*\\s+TABLE|RENAME\\s+TO)\\s+\\W?${table.replace(/\W/g, ".")}\\b`, "i").test(text);
  return losses.filter(
    (loss) =>
      added.has(loss.line) &&
      !loss.table.includes(HOLE) &&
      !/^_?(tmp|temp)_/.test(loss.table) &&
      !isRebuilt(loss) &&
      (loss.table || loss.column),
  );
}

async function eachLoss(
  change: Change,
  report: (loss: Loss) => Promise<string | undefined> | string | undefined,
  isKnown?: (path: string) => boolean,
): Promise<Report[]> {
  const reports: Report[] = [];
  const files = change.files.filter(({ path }) => isMigrationFile(path, isKnown));
  const losses = await Promise.all(files.map((file) => lossesIn(file, change)));
  for (const [at, file] of files.entries()) {
    for (const loss of losses[at] ?? []) {
      const message = await report(loss);
      if (message) reports.push({ path: file.path, line: loss.line, code: loss.code, message });
    }
  }
  return reports;
}

export function lostData(change: Change, isKnown?: (path: string) => boolean): Promise<Report[]> {
  const describe = ({ renames, table, column }: Loss) =>
    renames
      ? undefined
      : `The data in \`${[table, column].filter(Boolean).join(".")}\` is lost, and rolling back will not restore it.`;
  return eachLoss(change, describe, isKnown);
}

export const destructiveMigration: Rule = {
  title: "A migration destroys data",
  severity: "warning",
  certain: true,
  help: "A migration drops or empties a table, or drops a column, in SQL or through Django, Alembic, Rails, Knex, Sequelize, TypeORM or GORM. Its way back, and indexes and constraints, are left alone.",
  remedy: "Release the code that stops using it first, and keep a copy of the data.",
  inChange: (change) => lostData(change),
};

export const droppedColumnInUse: Rule = {
  title: "Code still uses a column that a migration drops or renames",
  severity: "critical",
  certain: false,
  help: "Code still names the column beside its table or model, or in a file named after it.",
  remedy: "Update that code in the same change, or keep the column until it is gone.",
  inChange: (change) =>
    eachLoss(change, async ({ table, column = "", renames }) => {
      if (!/^\w+$/.test(column) || !/^\w+$/.test(table)) return undefined;
      const camel = column.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
      const model = new RegExp(
        words(table)
          .replace(/(ies|e?s)$/, "")
          .replaceAll(" ", "_?"),
        "i",
      );
      const uses = (await change.search(String.raw`\b(${column}|${camel})\b`)).filter(
        ({ path, text }) =>
          (languageOf(path) || path.endsWith(".sql")) &&
          isProductCode(path) &&
          !isMigrationFile(path) &&
          !isProse(path) &&
          !/^\s*(\/\/|#|\*|--)|ignored_columns/.test(text),
      );
      const texts = await Promise.all(uses.map(({ path }) => change.head.text(path)));
      for (const [at, { path, line }] of uses.entries()) {
        const around =
          texts[at]
            ?.split("\n", line + 1)
            .slice(-4)
            .join("\n") ?? "";
        if (model.test(around) || model.test(basename(path)))
          return `\`${table}.${column}\` is ${renames ? "renamed" : "dropped"}, but \`${path}:${line}\` still uses it.`;
      }
      return undefined;
    }),
};
