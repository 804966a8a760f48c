import { posix } from "node:path";
import type { Step } from "../../core/commands-config.ts";
import { afterCd, commandsRunBy, filesStartedBy, makeTargets, wordsIn } from "../../repo/scripts.ts";
import type { Tree } from "../../repo/tree.ts";

interface LossyCommand {
  name: string;
  /** All must occur. They need not stand together, since a caller can add a flag to a package script. */
  signs: RegExp[];
  /** For one that makes the database match these files. Any other destroys data each time that it runs. */
  isSchema?(path: string, text: string): boolean;
}

/** A pattern for the name's words in their order, within one command. */
const command = (name: string) => new RegExp(`\\b${name.split(" ").join(String.raw`\b[^\n;&|]*?\s`)}(?![\\w:-])`);

const wipers = (tool: string, tasks: string): LossyCommand[] =>
  tasks.split(",").map((task) => ({ name: `${tool} ${task}`, signs: [command(`${tool} ${task}`)] }));

const flagged = (name: string, flag: string) => ({
  name: `${name} ${flag}`,
  signs: [command(name), new RegExp(`\\s${flag}(?![\\w-]|=false)`)],
});

const RAILS_TASKS =
  "db:drop,db:reset,db:purge,db:setup,db:schema:load,db:migrate:reset,db:truncate_all,db:seed:replant";
const isEntity = (_path: string, text: string) => /@(Entity|Column|Property)\(|\bEntitySchema\b/.test(text);

/** Without their flags, Prisma, Drizzle and Atlas ask before a loss, and a deploy has nobody to say yes. */
const LOSSY: LossyCommand[] = [
  { ...flagged("prisma db push", "--accept-data-loss"), isSchema: (path) => path.endsWith(".prisma") },
  { ...flagged("drizzle-kit push", "--force"), isSchema: (_path, text) => /drizzle-orm\/\w+-core/.test(text) },
  { ...flagged("atlas schema apply", "--auto-approve"), isSchema: (path) => /\.(hcl|sql)$/.test(path) },
  { ...flagged("mikro-orm schema:update", "--run"), isSchema: isEntity },
  { name: "typeorm schema:sync", signs: [command("typeorm schema:sync")], isSchema: isEntity },
  flagged("prisma db push", "--force-reset"),
  ...wipers("prisma", "migrate reset"),
  ...wipers("typeorm", "schema:drop"),
  ...wipers("mikro-orm", "schema:drop,schema:fresh,migration:fresh"),
  ...wipers("sequelize", "db:drop,db:migrate:undo:all"),
  ...wipers("rails", RAILS_TASKS),
  ...wipers("rake", RAILS_TASKS),
  ...wipers("artisan", "migrate:fresh,migrate:refresh,migrate:reset,db:wipe"),
  ...wipers("manage.py", "flush,reset_db"),
  ...wipers("mix", "ecto.drop,ecto.reset"),
  ...wipers("supabase", "db reset"),
  ...wipers("flyway", "clean"),
  ...wipers("liquibase", "drop-all,dropAll"),
];

/** The known commands among those that `steps` run which destroy data with no migration file to show it. */
export async function lossyCommandsIn(steps: Step[], tree: Tree): Promise<LossyCommand[]> {
  const texts = await Promise.all(steps.map((step) => allRunBy(afterCd(step), tree)));
  return LOSSY.filter(({ signs }) => texts.some((text) => signs.every((sign) => sign.test(text))));
}

/** Only a package manager's words count, or `playwright test` would be taken to run the script `test`. */
function scriptsNamedIn(text: string): string[] {
  const calls = text.match(/\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|turbo|node --run)\b[^\n;&|]*/g) ?? [];
  return calls.flatMap(wordsIn).flatMap((word) => (/^(ci|i|install)$/.test(word) ? ["install", "prepare"] : word));
}

/** A command, with the package scripts, Makefile targets and files that it starts, and all that those start. */
async function allRunBy({ command, dir }: Step, tree: Tree): Promise<string> {
  // A set visits what is added to it on the way.
  const texts = new Set([withoutComments(command)]);
  for (const text of texts) {
    const step = { command: text, dir };
    const goals = text.match(/\bmake\b[^\n;&|]*/g)?.flatMap(wordsIn) ?? [];
    const targets = (await makeTargets(step, tree)).filter(({ name }) => goals.includes(name));
    const paths = [...new Set(filesStartedBy(text))].map((file) => posix.join(dir, file));
    const files = await tree.readMany(paths.filter((path) => !/^\.\.?(\/|$)/.test(path)));
    const started = [
      ...(await commandsRunBy(step, tree, scriptsNamedIn)),
      ...targets.map(
        ({ needs, recipe }) => `make ${needs}${recipe.replace(/\t[@-]/g, "\t").replaceAll("$(MAKE)", "make")}`,
      ),
      ...files.values(),
    ];
    for (const each of started) texts.add(withoutComments(each));
  }
  return [...texts].join("\n");
}

function withoutComments(text: string): string {
  return text.replace(/^[ \t]*(#|\/\/).*/gm, "").replace(/\\\r?\n/g, " ");
}
