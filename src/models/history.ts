import type { LanguageModelV3Message as Message } from "@ai-sdk/provider";
import { fewestTokens, likelyTokens } from "./tokens.ts";

export interface Exchange {
  toolName: string;
  /** Empty for a call that was written as text. */
  toolCallId: string;
  input: unknown;
  /** Masked. */
  answer: string;
  misstep: boolean;
}

const saidBy = (role: "user" | "assistant", text: string): Message => ({ role, content: [{ type: "text", text }] });

/** A conversation so far. Each text is measured once, as it is added. */
export class History {
  messages: Message[] = [];
  /** The last message of the previous request, which the provider may have cached. */
  sentUpTo = -1;
  /** Estimated, with the system prompt. */
  tokens = 0;
  /** A low estimate of the text that we wrote, which any endpoint must count. */
  fewestTokens = 0;
  #done: string[] = [];

  constructor(
    readonly system: string,
    readonly prompt: string,
  ) {
    this.flatten();
  }

  add(reply: Message[], replyTokens: number, exchanges: Exchange[]): void {
    this.sentUpTo = this.messages.length - 1;
    this.messages.push(...reply);
    this.tokens += replyTokens;
    for (const { toolName, input, answer, misstep } of exchanges) {
      this.#measure(answer);
      if (!misstep) this.#done.push(`You called ${toolName} with ${JSON.stringify(input)}. It answered:\n${answer}`);
    }
    const results = exchanges
      .filter(({ toolCallId }) => toolCallId)
      .map(({ toolName, toolCallId, answer }) => ({
        type: "tool-result" as const,
        toolName,
        toolCallId,
        output: { type: "text" as const, value: answer },
      }));
    this.messages.push(
      results.length > 0
        ? { role: "tool", content: results }
        : saidBy("user", exchanges.map(({ answer }) => answer).join("\n")),
    );
  }

  /** Each call so far with its answer, as plain text. */
  get retold(): readonly string[] {
    return this.#done;
  }

  /** Puts `notes` in place of all but the `recent` calls. The first message stays as it is, and so stays cached. */
  compact(notes: string, recent: string[]): void {
    this.#done = [];
    this.flatten();
    const latest = [...recent, "Carry on."].join("\n\n");
    this.messages.push(saidBy("assistant", notes), saidBy("user", latest));
    this.sentUpTo = 0;
    this.#done = [notes, ...recent];
    this.#measure(notes + latest);
  }

  /** Retells it all as one plain message. One provider's call ids and signed reasoning are not valid at another. */
  flatten(): void {
    const content = [this.prompt, ...this.#done].join("\n\n");
    this.messages = [saidBy("user", content)];
    this.sentUpTo = -1;
    this.tokens = 0;
    this.fewestTokens = 0;
    this.#measure(this.system);
    this.#measure(content);
  }

  #measure(text: string): void {
    this.tokens += likelyTokens(text);
    this.fewestTokens += fewestTokens(text);
  }
}
