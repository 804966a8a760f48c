import type { LanguageModelV3Message as Message } from "@ai-sdk/provider";
import type { Failure } from "./failure.ts";
import type { Model } from "./model.ts";

type Options = NonNullable<Message["providerOptions"]>;

/** What a request can do without, and the words in which endpoints refuse it. */
const REFUSALS = {
  effort: /effort|thinking.?(level|config)|\breasoning\b|(support|enable)\w* thinking/i,
  caching: /cache.?(control|point|key)|caching/i,
  max_tokens: /max_tokens/,
  max_completion_tokens: /max_completion_tokens/,
  tools:
    /\b(tools?|function.?call\w*)\b.{0,60}(not (supported|enabled|allowed|permitted)|unsupported|requires --)|(not support|unsupported|unknown|unrecognized|that support).{0,40}\b(tools?|function.?call\w*)\b/i,
};

export type Setting = keyof typeof REFUSALS;

/** What to send, less what this model has refused. Nothing is guessed from its name. */
export function settingsFor({ api, family, effort, connection: { refused } }: Model): Set<Setting> {
  const wanted: Record<Setting, boolean> = {
    effort: effort !== undefined,
    // Google caches a repeated prefix unasked, as do most compatible endpoints.
    caching: api === "bedrock" ? family === "anthropic" : api !== "google" && api !== "compatible",
    max_tokens: api === "compatible",
    max_completion_tokens: api === "compatible" && refused.has("max_tokens"),
    tools: true,
  };
  return new Set((Object.keys(wanted) as Setting[]).filter((setting) => wanted[setting] && !refused.has(setting)));
}

export function refusedIn({ status, text }: Failure, sent: Set<Setting>): Setting | undefined {
  // Routers refuse tools with 404, and llama.cpp with 500.
  const statuses = (setting: Setting) => (setting === "tools" ? [400, 404, 422, 500] : [400, 422]);
  return [...sent].find((setting) => statuses(setting).includes(status ?? 0) && REFUSALS[setting].test(text));
}

/** The longest reply, reasoning included. */
export function outputLimit({ outputTokens, effort, contextTokens, isContextAssumed }: Model): number {
  const usual = effort === "high" ? 32_000 : 16_000;
  return outputTokens ?? (isContextAssumed ? usual : Math.min(usual, Math.floor(contextTokens / 4)));
}

export function callOptions(model: Model, settings: Set<Setting>, cacheKey: string) {
  const effort = settings.has("effort") ? model.effort : undefined;
  const limit = outputLimit(model);
  const openai = {
    // The history is sent whole, so nothing need be kept on their side.
    store: false,
    ...(settings.has("caching") && { promptCacheKey: cacheKey }),
    // Unforced, the SDK would drop the effort for a name that it does not know.
    ...(effort && { reasoningEffort: effort, forceReasoning: true }),
  };
  const options: Record<Model["api"], Options[string]> = {
    openai,
    azure: openai,
    anthropic: { effort },
    google: effort ? { thinkingConfig: { thinkingLevel: effort } } : {},
    bedrock: effort ? { reasoningConfig: { maxReasoningEffort: effort } } : {},
    compatible: {
      reasoningEffort: effort,
      ...(settings.has("max_completion_tokens") && { max_completion_tokens: limit }),
    },
  };
  return {
    maxOutputTokens: model.api !== "compatible" || settings.has("max_tokens") ? limit : undefined,
    providerOptions: { [model.api]: options[model.api] },
  };
}

/** Asks for the prompt to be cached up to this message. Each provider reads only its own entry. */
export function withCacheMark(message: Message): Message {
  const mark = { anthropic: { cacheControl: { type: "ephemeral" } }, bedrock: { cachePoint: { type: "default" } } };
  return { ...message, providerOptions: { ...message.providerOptions, ...mark } };
}
