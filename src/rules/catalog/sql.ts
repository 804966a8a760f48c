import { names } from "../code/names.ts";
import { HOLE, sketch } from "../code/values.ts";
import { flowsInto, isBuilt, type Sink } from "../flow/sinks.ts";
import { inputCues } from "../flow/sources.ts";
import type { Rule } from "../rule.ts";

const SQL_STATEMENT =
  /^[\s(\uFFFC]*(select\s.{0,600}?\sfrom\s|insert\s+into\s|update\s+\S+\s.{0,40}?set\s|delete\s+from\s|with\s+\w+\s+as\s|(drop|alter|create|truncate)\s+table\s|from\s+\w+\s.{0,40}?where\s|call\s+\w+\()/is;

const OPENS_QUOTE = String.raw`(=|like|\(|,)\s*`;
const IN_QUOTES = new RegExp(`${OPENS_QUOTE}'%?$`, "i");
const PLACE = String.raw`'%{0,2}(%[(a-z]|[$#]?\{|\uFFFC)`;
const LONE_QUOTE = String.raw`\uFFFC\s*\\?'%{0,2}((%\w|\W?\{\w*\})%{0,2}'?)?\uFFFC`;
const QUOTED_PLACE = new RegExp(String.raw`${OPENS_QUOTE}(\uFFFC\s*)?\\?${PLACE}|${LONE_QUOTE}`, "i");
const LITERAL = /("""|`)((?:\\.|[^\\])*?)(?:\1|$)|(["'])((?:\\.|[^\\\n])*?)(?:\3|\n|$)|<<[~-]?["']?[A-Z].*/gs;
const ERROR_MESSAGE = /^(raise|throw new) [\w.]+\((.*\);?$|(\n[^)].*){1,20}\n\);?$)/gm;

/** The same in source code: a literal opens a quote, and a value's place follows. An error's message is no query. */
function quotesValue(code: string): boolean {
  if (!code.includes("'")) return false;
  const rest = code.replace(ERROR_MESSAGE, (statement) => (/\bwhere .*'/i.test(statement) ? statement : ""));
  const literals = Array.from(rest.matchAll(LITERAL), (match) => match[2] ?? match[4] ?? match[0]);
  return QUOTED_PLACE.test(`${HOLE}${literals.join(HOLE)}${HOLE}`);
}

/** Clients are many and go by any name, so a statement is known by its text and a verb that runs it. */
const statement: Sink = {
  calls: names(`*(query|Query|exec|Exec|sql|Sql|SQL|prepare|Prepare|fetch|select|Select|raw|Raw|update|Update)*
    all get Get run each one many any none oneOrNone manyOrNone text unsafe scalar scalars addBatch insert delete`),
  at: [0, 1, 2],
  option: /^(text|sql|query)$/,
  when: (call, value) =>
    SQL_STATEMENT.test(sketch(value)) &&
    call.args.every((arg) => arg.end > value.start || !SQL_STATEMENT.test(sketch(arg))),
};

/** These take nothing but SQL. */
const raw = (calls: string): Sink => ({ calls: names(calls) });
/** These take SQL or a safe structure, so only a built string counts. */
const clause = (calls: string): Sink => ({
  calls: names(calls),
  harmedBy: (taint) => isBuilt(taint) && taint.before !== "",
});

export const sqlInjection: Rule = {
  title: "Outside input is built into SQL",
  cwe: 89,
  severity: "critical",
  certain: true,
  help: "Request data is joined into the text of a query, so its sender can change what the query does. A function's parameter that is put between SQL quotes is reported too, as uncertain.",
  remedy: "Pass the value as a bound parameter. Check a column name or a sort order against a fixed list.",
  cues: (file) => [...inputCues(file), { reaches: [{ test: quotesValue }] }],
  inCode: flowsInto({
    destination: "the text of an SQL query",
    sanitisers: names(
      "*(escape|Escape|quote|Quote|sanitize|Sanitize)* (sql|Prisma).(Identifier|Literal|join) pg-format",
    ),
    suspects: ({ before = "", path }) => IN_QUOTES.test(before) && path.length <= 2,
    sinks: {
      javascript: [
        statement,
        raw(
          "$(query|execute)RawUnsafe *(where|Where|orderBy|having|groupBy|join)Raw (knex|db|trx|sql|Prisma).(raw|unsafe) (S|s)equelize.(literal|query) (pool|connection|conn).(query|execute)",
        ),
        clause("(where|andWhere|orWhere|having|orderBy|addOrderBy)"),
      ],
      python: [
        statement,
        raw(
          "(cursor|cur|conn|connection).(execute|executemany|executescript) objects.raw RawSQL sqlalchemy(.sql)?.(text|literal_column)",
        ),
        { calls: names("extra"), option: /^(where|order_by)$/ },
      ],
      go: [
        statement,
        raw("(db|DB|tx|Tx).(Query|QueryRow|Exec|Raw) (db|DB|tx)(.*)?(.*)?(.*)?.Order"),
        clause("Where Or Not Having Order OrderBy Group Joins"),
      ],
      java: [statement, raw("executeQuery executeUpdate prepareStatement createNativeQuery"), clause("where")],
      ruby: [
        statement,
        raw("find_by_sql count_by_sql Arel.sql Sequel.lit connection.(execute|exec_query|select_*)"),
        clause(
          "where not order reorder group having joins select pluck from find_by exists update_all delete_by destroy_by",
        ),
        { calls: names("order reorder"), harmedBy: isBuilt },
      ],
    },
  }),
};
