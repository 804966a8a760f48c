import type { LanguageModelV3 as LanguageModel } from "@ai-sdk/provider";
import { ModelError, UserError } from "../core/errors.ts";

export type Env = NodeJS.ProcessEnv;
export type Api = "anthropic" | "openai" | "google" | "azure" | "bedrock" | "compatible";

export interface Provider {
  api: Api;
  /** What the environment lacks, as the end of a sentence about a model. */
  lacks: string | undefined;
  load(id: string): Promise<LanguageModel>;
}

const read = (env: Env, ...names: string[]) => names.map((name) => env[name]?.trim()).find(Boolean);
const isWebAddress = (text: string) => URL.canParse(text) && /^https?:$/.test(new URL(text).protocol);
const needs = (value: unknown, what: string, variables: string) =>
  value ? undefined : `needs ${what}. Set ${variables}.`;

// Addresses and keys come from the environment alone: a repository's files must not be able to redirect a key.
const providers: Record<string, (env: Env) => Provider> = {
  anthropic(env) {
    const apiKey = read(env, "ANTHROPIC_API_KEY");
    // Anthropic's own tools read this variable too, and there it has no /v1.
    const baseURL = (read(env, "ANTHROPIC_BASE_URL") ?? "https://api.anthropic.com").replace(/(\/v1)?\/*$/, "/v1");
    return {
      api: "anthropic",
      lacks: needs(apiKey, "a key", "ANTHROPIC_API_KEY"),
      load: async (id) => (await import("@ai-sdk/anthropic")).createAnthropic({ apiKey, baseURL })(id),
    };
  },
  openai(env) {
    const apiKey = read(env, "OPENAI_API_KEY");
    const baseURL = read(env, "OPENAI_BASE_URL") ?? "https://api.openai.com/v1";
    return {
      api: "openai",
      lacks: needs(apiKey, "a key", "OPENAI_API_KEY"),
      load: async (id) => (await import("@ai-sdk/openai")).createOpenAI({ apiKey, baseURL })(id),
    };
  },
  google(env) {
    const apiKey = read(env, "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY");
    const baseURL = read(env, "GEMINI_BASE_URL");
    return {
      api: "google",
      lacks: needs(apiKey, "a key", "GEMINI_API_KEY"),
      load: async (id) => (await import("@ai-sdk/google")).createGoogleGenerativeAI({ apiKey, baseURL })(id),
    };
  },
  azure(env) {
    const apiKey = read(env, "AZURE_API_KEY", "AZURE_OPENAI_API_KEY");
    const resourceName = read(env, "AZURE_RESOURCE_NAME");
    // The portal shows the endpoint with no path.
    const baseURL = read(env, "AZURE_OPENAI_ENDPOINT")?.replace(/(\/openai(\/v1)?)?\/*$/, "/openai/v1");
    const hasAddress = baseURL ? isWebAddress(baseURL) : resourceName;
    return {
      api: "azure",
      lacks:
        needs(apiKey, "a key", "AZURE_API_KEY") ??
        needs(hasAddress, "an address", "AZURE_RESOURCE_NAME or AZURE_OPENAI_ENDPOINT"),
      load: async (id) => (await import("@ai-sdk/azure")).createAzure({ apiKey, resourceName, baseURL })(id),
    };
  },
  bedrock(env) {
    const settings = {
      region: read(env, "AWS_REGION", "AWS_DEFAULT_REGION"),
      baseURL: read(env, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"),
      apiKey: read(env, "AWS_BEARER_TOKEN_BEDROCK"),
      accessKeyId: read(env, "AWS_ACCESS_KEY_ID"),
      secretAccessKey: read(env, "AWS_SECRET_ACCESS_KEY"),
      sessionToken: read(env, "AWS_SESSION_TOKEN"),
    };
    const hasKey = settings.apiKey || (settings.accessKeyId && settings.secretAccessKey);
    return {
      api: "bedrock",
      lacks:
        needs(hasKey, "a key", "AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY") ??
        needs(settings.region, "a region", "AWS_REGION"),
      load: async (id) => (await import("@ai-sdk/amazon-bedrock")).createAmazonBedrock(settings)(id),
    };
  },
  compatible: (env) => compatible(env, "PULLPROOF"),
};

function compatible(env: Env, prefix: string): Provider {
  const apiKey = read(env, `${prefix}_API_KEY`);
  const baseURL = read(env, `${prefix}_BASE_URL`) ?? "";
  return {
    api: "compatible",
    lacks: needs(isWebAddress(baseURL), "an address", `${prefix}_BASE_URL, for example to http://localhost:11434/v1`),
    load: async (id) =>
      (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({ name: "compatible", apiKey, baseURL })(id),
  };
}

/** Any name that is not built in is a compatible endpoint with variables of its own. */
function findProvider(name: string, env: Env): Provider | undefined {
  if (Object.hasOwn(providers, name)) return providers[name]?.(env);
  const prefix = `PULLPROOF_${name.toUpperCase().replaceAll("-", "_")}`;
  return read(env, `${prefix}_BASE_URL`) ? compatible(env, prefix) : undefined;
}

/** The names of the variables that the built-in providers read. */
export function providerVariables(): string[] {
  const names = new Set<string>();
  const watched = new Proxy({}, { get: (_, name) => void names.add(String(name)) });
  for (const provider of Object.values(providers)) provider(watched);
  return [...names];
}

export function isSetUp(provider: string, env: Env): boolean {
  const found = findProvider(provider, env);
  return found !== undefined && !found.lacks;
}

export function locate(name: string, env: Env): Provider & { provider: string; id: string } {
  const [, provider = "", id = ""] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  const found = findProvider(provider, env);
  if (!found) {
    throw new UserError(
      `"${name}" is not a model. Write provider/id, where the provider is one of ${Object.keys(providers).join(", ")}, or a NAME for which PULLPROOF_NAME_BASE_URL is set.`,
    );
  }
  if (found.lacks) throw new ModelError(`${name} ${found.lacks}`);
  return { ...found, provider, id };
}
