import { phaseCap } from "../core/cost.ts";
import { UserError } from "../core/errors.ts";
import { type AskInputs, firstJob } from "../core/job.ts";
import { faultIn, type Strategy } from "../core/question.ts";
import { type AskRecord, passed } from "../core/record.ts";
import { snapshotWorkingTree } from "../repo/commits.ts";
import { askMarkdown, askText } from "../report/ask.ts";
import { printable } from "../report/printable.ts";
import { EXIT } from "./exit.ts";
import { contextOptions, openLocal } from "./local.ts";
import { log } from "./log.ts";
import { performAlone } from "./perform.ts";

const formats = {
  text: (record: AskRecord) => printable(askText(record)),
  json: (record: AskRecord) => JSON.stringify(record, null, 2),
  markdown: (record: AskRecord) => printable(askMarkdown(record)),
};

interface Flags {
  council?: Strategy;
  ideas?: boolean;
  head?: string;
  model?: string[];
  config?: string;
  format: keyof typeof formats;
}

export async function ask(words: string[], flags: Flags): Promise<number> {
  const query = { question: words.join(" ").trim(), council: flags.council, ideas: flags.ideas };
  const fault = faultIn(query);
  if (fault) throw new UserError(`${fault} Try: pullproof ask "How are errors reported?"`);
  const local = await openLocal({ base: flags.head ?? "HEAD", config: flags.config });
  const { repo, config, baseTip: base } = local;
  const head = flags.head === undefined ? await snapshotWorkingTree(repo, base) : base;
  if (head !== base) log("Your uncommitted changes are included.");
  const inputs: AskInputs = { phase: "ask", id: "local", base, head, ...query };
  const options = contextOptions(local, { ...flags, sandbox: true }, phaseCap(config, "ask"));
  const subject = head === base ? undefined : "the working tree";
  const record = { ...(await performAlone(firstJob("local", inputs, config), options, subject)), subject };
  console.log(formats[flags.format](record));
  return passed(record) ? EXIT.passed : EXIT.incomplete;
}
