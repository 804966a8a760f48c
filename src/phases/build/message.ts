import { describeStep } from "../../core/commands-config.ts";
import { type CommandRun, describeRun, succeeded, type Trailer, trailerKeys } from "../../core/record.ts";
import { clip, inert, oneLine } from "../../core/text.ts";
import { mask } from "../../repo/secrets.ts";
import { paragraphs } from "../prompt.ts";
import type { Account } from "./account.ts";

const MOST_OF_A_KIND = 3;
/** Matches before a trailer with one of `keys`, and before a line at which git stops looking for trailers. */
const specialLine = (keys: string) => new RegExp(`^(?=[ \\t]*((${keys})[ \\t]*:|---|\\S+ -+ >8))`, "gim");
const SPECIAL_IN_BODY = specialLine("[\\w-]+");
/** A subject may start with a word and a colon, as in "fix: ...". */
const SPECIAL_IN_SUBJECT = specialLine(`${trailerKeys.join("|")}|[\\w-]+-by`);

/** A model's text, fit to be published: no secret, no control character, and nothing that GitHub acts on. */
export async function publishable(text: string, limit: number): Promise<string> {
  const plain = text.replace(/\r\n?|[\u2028\u2029]/g, "\n").replace(/(?![\n\t])\p{Cc}/gu, "");
  return inert(clip((await mask(plain)).trim(), limit));
}

/** `Tested` comes from `runs` alone. `caveat` qualifies it where they ran on other files than the commit's. */
export async function commitMessage(account: Account, runs: CommandRun[], caveat = ""): Promise<string> {
  const some = (values: string[]) => values.slice(0, MOST_OF_A_KIND);
  const values: Record<Trailer["key"], string[]> = {
    Why: [account.why],
    Decision: some(account.decisions),
    Rejected: some(account.rejected),
    Tested: runs.map((run) => outcomeOf(run) + caveat),
    Lesson: some(account.lessons),
  };
  // Joining lines can put together what `inert` would have parted.
  const line = async (text: string, limit: number) => inert(oneLine(await publishable(text, limit)));
  const trailers = await Promise.all(
    trailerKeys.flatMap((key) => values[key].map(async (text) => ({ key, value: await line(text, 300) }))),
  );
  return `${paragraphs(
    (await line(account.subject, 72)).replace(SPECIAL_IN_SUBJECT, "\u200B") || "Make a change",
    (await publishable(account.summary, 2000)).replace(SPECIAL_IN_BODY, "\u200B"),
    trailers.flatMap(({ key, value }) => (value ? `${key}: ${value}` : [])).join("\n"),
  )}\n`;
}

function outcomeOf(run: CommandRun): string {
  if (!succeeded(run)) return describeRun(run);
  return `${describeStep(run)} passed${run.flaky ? " only on a retry (flaky)" : ""}`;
}

/** For messages that `commitMessage` wrote, in which no other line starts with a key. */
export function trailersIn(messages: string): Trailer[] {
  return [...new Set(messages.split("\n"))].flatMap((line) =>
    trailerKeys.flatMap((key) => (line.startsWith(`${key}: `) ? { key, value: line.slice(key.length + 2) } : [])),
  );
}
