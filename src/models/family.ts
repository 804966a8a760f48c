import type { Api } from "./providers.ts";

const TRAINERS = {
  anthropic: "claude",
  openai: "gpt|chatgpt|codex|o[134]",
  google: "gemini|gemma|codegemma",
  meta: "llama|codellama",
  alibaba: "qwen|qwq|codeqwen",
  deepseek: "deepseek",
  mistral: "mistral|mixtral|codestral|devstral|magistral|ministral",
  xai: "grok",
  moonshot: "kimi",
  zhipu: "glm",
  microsoft: "phi",
  amazon: "nova",
};

/** Who trained a model. Two families that agree confirm a finding, so one trainer's models must not pass for two. */
export function familyOf(api: Api, id: string): string {
  // The first name counts: deepseek-r1-distill-llama is DeepSeek's.
  for (const word of id.toLowerCase().split(/[^a-z0-9]+/)) {
    const known = Object.entries(TRAINERS).find(([, names]) => new RegExp(`^(${names})\\d*$`).test(word));
    if (known) return known[0];
  }
  if (api === "azure") return "openai";
  return api === "compatible" || api === "bedrock" ? id : api;
}
