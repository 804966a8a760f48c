import { mask } from "../repo/secrets.ts";
import type { Exchange } from "./history.ts";
import type { Model } from "./model.ts";
import type { Reply } from "./request.ts";

/** Takes one masked entry. */
export type Transcribe = (text: string) => Promise<void>;

let conversations = 0;

/** Conversations run side by side, so each entry carries its conversation's number. */
export async function startTranscript({ model, system, prompt }: { model: Model; system: string; prompt: string }) {
  const { transcribe } = model.connection;
  if (!transcribe) return undefined;
  const number = ++conversations;
  const write = async (heading: string, ...parts: string[]) =>
    transcribe(
      `=== ${new Date().toISOString()} #${number} ${heading}\n${await mask(parts.filter(Boolean).join("\n"))}`,
    );
  await write(`to ${model.name}`, system, prompt);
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
