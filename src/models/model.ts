import type { LanguageModelV3 as LanguageModel } from "@ai-sdk/provider";
import pLimit, { type LimitFunction } from "p-limit";
import { remembered } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import type { Effort, ModelDetails, ModelsConfig } from "../core/models-config.ts";
import { familyOf } from "./family.ts";
import { Health } from "./health.ts";
import { listedContext } from "./prices.ts";
import { type Api, type Env, locate } from "./providers.ts";
import type { Setting } from "./settings.ts";
import { Throttle } from "./throttle.ts";
import type { Transcribe } from "./transcript.ts";

export interface Model {
  /** `provider/id` */
  name: string;
  api: Api;
  id: string;
  /** Who trained it, wherever it is served. */
  family: string;
  /** Configured, listed, or else assumed. */
  contextTokens: number;
  isContextAssumed: boolean;
  outputTokens?: number;
  price?: ModelDetails["price"];
  effort?: Effort;
  /** Tried in turn when this one fails. */
  fallbacks: Model[];
  connection: Connection;
}

/** What a run learns about a model. Every role that uses the model shares it. */
interface Connection {
  load(): Promise<LanguageModel>;
  timeoutSeconds: number;
  /** Shared by the provider's models. */
  limit: LimitFunction;
  throttle: Throttle;
  health: Health;
  refused: Set<Setting>;
  /** Logs a line once, however many conversations meet the same thing. */
  say(line: string): void;
  transcribe?: Transcribe;
}

/** Gives the same model for the same name. It throws if the environment lacks the model's key or address. */
export function modelOpener(
  details: ModelsConfig["details"],
  env: Env,
  log: (line: string) => void,
  transcribe?: Transcribe,
) {
  const timeoutSeconds = numberIn(env, "PULLPROOF_MODEL_TIMEOUT", "seconds", 300, 86_400);
  const concurrency = Math.ceil(numberIn(env, "PULLPROOF_MODEL_CONCURRENCY", "requests", 48, 1000));
  const limitOf = memoize(() => pLimit(concurrency));
  const say = memoize(log);

  return memoize((name): Model => {
    const { api, provider, id, load } = locate(name, env);
    const { family = familyOf(api, id), contextTokens = listedContext({ api, id }), ...rest } = details[name] ?? {};
    let loaded: Promise<LanguageModel> | undefined;
    return {
      ...rest,
      name,
      api,
      id,
      family,
      contextTokens: contextTokens ?? (api === "compatible" ? 32_000 : 128_000),
      isContextAssumed: contextTokens === undefined,
      fallbacks: [],
      connection: {
        load: () => (loaded ??= load(id).finally(loadFetch)),
        timeoutSeconds,
        limit: limitOf(provider),
        throttle: new Throttle(),
        health: new Health(),
        refused: new Set(),
        say,
        transcribe,
      },
    };
  });
}

/** Node loads it at its first use, which would else be on the way to the first request. */
const loadFetch = () => new Headers();

function numberIn(env: Env, name: string, unit: string, usual: number, most: number): number {
  const value = Number(env[name] || usual);
  if (value > 0 && value <= most) return value;
  throw new UserError(`${name} must be a number of ${unit}, above 0 and up to ${most}, not "${env[name]}".`);
}

function memoize<Value>(make: (key: string) => Value): (key: string) => Value {
  const made = new Map<string, Value>();
  return (key) => remembered(made, key, () => make(key));
}
