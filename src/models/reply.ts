import type { LanguageModelV3Message as Message, LanguageModelV3GenerateResult as Result } from "@ai-sdk/provider";
import { z } from "zod";
import { parseJson } from "../core/json.ts";
import type { Usage } from "./prices.ts";
import { likelyTokens } from "./tokens.ts";

type Part = Extract<Message, { role: "assistant" }>["content"][number];

export interface Reply {
  text: string;
  /** Arguments that are not JSON stay a string. */
  calls: { toolName: string; toolCallId: string; input: unknown }[];
  finishReason: Result["finishReason"]["unified"];
  /** As the next request repeats it, with the provider's signatures. */
  messages: Message[];
  /** Estimated. */
  tokens: number;
  usage: Usage;
}

export function replyOf({ content, finishReason, usage }: Result, estimatedInput: number): Reply {
  const parts: Part[] = [];
  const calls: Reply["calls"] = [];
  const written = { text: "", reasoning: "" };
  for (const part of content) {
    const providerOptions = part.providerMetadata;
    if (part.type === "tool-call") {
      const { toolName, toolCallId } = part;
      const input = parseJson(z.unknown(), part.input.trim() || "{}") ?? part.input;
      calls.push({ toolName, toolCallId, input });
      // Providers refuse a history with arguments that are no object.
      const repeated = typeof input === "object" ? input : {};
      parts.push({ type: "tool-call", toolName, toolCallId, input: repeated, providerOptions });
    } else if (part.type === "reasoning" || (part.type === "text" && part.text !== "")) {
      written[part.type] += part.text;
      parts.push({ type: part.type, text: part.text, providerOptions });
    }
  }
  const tokens = likelyTokens(written.text + written.reasoning + JSON.stringify(calls));
  // They also refuse an assistant message with nothing in it.
  const isEmpty = calls.length === 0 && written.text.trim() === "";
  return {
    text: written.text,
    calls,
    finishReason: finishReason.unified,
    messages: isEmpty ? [] : [{ role: "assistant", content: parts }],
    tokens,
    usage: usageOf(usage, { input: estimatedInput, output: tokens }),
  };
}

/** An endpoint that reports no usage must still use up the budget, so the estimate stands in. */
function usageOf({ inputTokens, outputTokens, raw }: Result["usage"], estimate: Usage): Usage {
  const { total, cacheRead = 0, cacheWrite = 0 } = inputTokens;
  const input = Math.max(total || estimate.input, cacheRead + cacheWrite);
  // Some endpoints count reasoning in the total alone.
  const beyondInput = total && typeof raw?.total_tokens === "number" ? raw.total_tokens - input : 0;
  return { input, output: Math.max(outputTokens.total || estimate.output, beyondInput), cacheRead, cacheWrite };
}
