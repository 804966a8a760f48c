import type { LanguageModel } from "ai";
import type { Config } from "../core/config.ts";
import { ModelError, UserError } from "../core/errors.ts";

type Env = NodeJS.ProcessEnv;

interface Provider {
  keys: string[];
  defaultId?: string;
  load(id: string, apiKey: string | undefined, env: Env): Promise<LanguageModel>;
}

// Addresses and keys come from the environment alone: a repository's files must not be able to redirect a key.
const providers: Record<string, Provider> = {
  anthropic: {
    keys: ["ANTHROPIC_API_KEY"],
    defaultId: "claude-sonnet-5-5",
    load: async (id, apiKey, env) =>
      (await import("@ai-sdk/anthropic")).createAnthropic({
        apiKey,
        // Anthropic's own tools read this variable too, and there it has no /v1.
        baseURL: (env.ANTHROPIC_BASE_URL || "https://api.anthropic.com").replace(/(\/v1)?\/*$/, "/v1"),
      })(id),
  },
  openai: {
    keys: ["OPENAI_API_KEY"],
    defaultId: "gpt-6.1-sol",
    load: async (id, apiKey, env) =>
      (await import("@ai-sdk/openai")).createOpenAI({
        apiKey,
        baseURL: env.OPENAI_BASE_URL || "https://api.openai.com/v1",
      })(id),
  },
  google: {
    keys: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    defaultId: "gemini-3.8-flash",
    load: async (id, apiKey, env) =>
      (await import("@ai-sdk/google")).createGoogleGenerativeAI({ apiKey, baseURL: env.GEMINI_BASE_URL || undefined })(
        id,
      ),
  },
  compatible: {
    keys: ["PULLPROOF_API_KEY"],
    load: async (id, apiKey, env) =>
      (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
        name: "compatible",
        apiKey,
        baseURL: env.PULLPROOF_BASE_URL ?? "",
      })(id),
  },
};

export interface Model {
  /** `provider/id` */
  name: string;
  provider: string;
  id: string;
  /** Who trained it, wherever it is served. */
  family: string;
  contextTokens: number;
  load(): Promise<LanguageModel>;
}

type Models = [Model, ...Model[]];

const isWebAddress = (text: string) => URL.canParse(text) && /^https?:$/.test(new URL(text).protocol);

/** The first of these that names any: `--model`, PULLPROOF_MODELS, the config, the keys that are set. */
export function findModels(config: Config, chosen: string[] = [], env: Env = process.env): Models {
  const keyOf = ({ keys }: Provider) => keys.map((name) => env[name]?.trim()).find(Boolean);
  const split = (names: string[]) =>
    names.flatMap((list) => list.split(",").map((name) => name.trim())).filter(Boolean);
  const byKey = Object.entries(providers).flatMap(([name, provider]) =>
    provider.defaultId && keyOf(provider) ? [`${name}/${provider.defaultId}`] : [],
  );
  const names =
    [chosen, [env.PULLPROOF_MODELS ?? ""], config.models, byKey].map(split).find((list) => list.length > 0) ?? [];

  const [first, ...rest] = names.map((name): Model => {
    const [, prefix = "", id = ""] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
    const provider = Object.hasOwn(providers, prefix) ? providers[prefix] : undefined;
    if (!provider)
      throw new UserError(
        `"${name}" is not a model. Write provider/id, where the provider is one of ${Object.keys(providers).join(", ")}.`,
      );
    if (prefix === "compatible" && !isWebAddress(env.PULLPROOF_BASE_URL ?? "")) {
      throw new ModelError(
        `${name} needs an address. Set PULLPROOF_BASE_URL, for example to http://localhost:11434/v1.`,
      );
    }
    if (prefix !== "compatible" && !keyOf(provider))
      throw new ModelError(`${name} needs a key. Set ${provider.keys[0]}.`);
    return {
      name,
      provider: prefix,
      id,
      family: prefix,
      contextTokens: 128_000,
      load: () => provider.load(id, keyOf(provider), env),
    };
  });
  if (first) return [first, ...rest];
  throw new ModelError(
    env.PULLPROOF_BASE_URL
      ? "PULLPROOF_BASE_URL is set, but no model is named. Set PULLPROOF_MODELS to compatible/<id>."
      : "No model is configured. Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, or set PULLPROOF_BASE_URL and PULLPROOF_MODELS=compatible/<id>.",
  );
}
