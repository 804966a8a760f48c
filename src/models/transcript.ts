import { mask } from "../repo/secrets.ts";
import type { Exchange, History } from "./history.ts";
import type { Model } from "./model.ts";
import type { Reply } from "./reply.ts";

/** Takes one masked entry. */
export type Transcribe = (text: string) => Promise<void>;

let conversations = 0;

/** Conversations run side by side, so each entry carries its conversation's number. */
export async function startTranscript(model: Model, { system, prompt }: History) {
  const { transcribe } = model.connection;
  if (!transcribe) return undefined;
  const number = ++conversations;
  const enter = (heading: string, text: string) =>
    transcribe(`=== ${new Date().toISOString()} #${number} ${heading}\n${text}`);
  const write = async (heading: string, ...parts: string[]) =>
    enter(heading, await mask(parts.filter(Boolean).join("\n")));
  // A history is masked already.
  await enter(`to ${model.name}`, `${system}\n${prompt}`);
  return {
    replied: ({ name }: Model, { text, calls }: Reply) =>
      write(`from ${name}`, text, ...calls.map(({ toolName, input }) => `${toolName}:\n${spellOut(input)}`)),
    answered: (exchanges: Exchange[]) => write("tools", ...exchanges.map(({ answer }) => answer)),
    failed: ({ message }: Error) => write("failure", message),
  };
}

/** Not JSON, whose escapes would hide a secret of several lines from the mask. */
function spellOut(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  return Object.entries(value)
    .map(([key, inner]) => `${Array.isArray(value) ? "-" : `${key}:`} ${spellOut(inner)}`)
    .join("\n");
}
