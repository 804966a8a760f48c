import { setTimeout as sleep } from "node:timers/promises";
import { APICallError, generateText, type ModelMessage, type ToolSet } from "ai";
import { estimateTokenCount } from "tokenx";
import { ModelError, messageOf, UserError } from "../core/errors.ts";
import { clip, oneLine } from "../core/text.ts";
import { mask } from "../repo/secrets.ts";
import type { Budget } from "./budget.ts";
import type { Model } from "./providers.ts";

const MAX_OUTPUT_TOKENS = 16_000;
const TRIES = 3;
const LONGEST_WAIT_MS = 60_000;

// The SDK would print its warnings into the output that a user pipes elsewhere.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface Request {
  system: string;
  messages: ModelMessage[];
  tools: ToolSet;
}

/** One reply from the model. Each try is checked against the budget first. */
export async function callModel(model: Model, budget: Budget, request: Request) {
  const languageModel = await model.load();
  const input =
    estimateTokenCount(JSON.stringify([request.system, request.messages])) + 200 * Object.keys(request.tools).length;
  const seconds = timeLimit();
  const send = async () => {
    const abortSignal = AbortSignal.timeout(Math.ceil(seconds * 1000));
    const reply = await generateText({
      ...request,
      model: languageModel,
      maxOutputTokens: MAX_OUTPUT_TOKENS,
      maxRetries: 0,
      abortSignal,
    });
    const { inputTokens, outputTokens, inputTokenDetails } = reply.usage;
    // An endpoint that reports no usage must still use up the budget.
    const usage = {
      input: inputTokens || input,
      output: outputTokens || estimateTokenCount(JSON.stringify(reply.content)),
      cacheRead: inputTokenDetails.cacheReadTokens,
      cacheWrite: inputTokenDetails.cacheWriteTokens,
    };
    return { reply, usage };
  };

  for (let attempt = 1; ; attempt++) {
    try {
      return (await budget.spendOn(model, { input, output: MAX_OUTPUT_TOKENS }, send)).reply;
    } catch (error) {
      if (error instanceof ModelError) throw error;
      if (attempt === TRIES || !APICallError.isInstance(error) || !error.isRetryable) {
        throw new ModelError(`${model.name} ${await describeFailure(error, seconds)}`, { cause: error });
      }
      const asked = Number(error.responseHeaders?.["retry-after"]) * 1000;
      await sleep(Math.min(asked >= 0 ? asked : 1000 * 2 ** (attempt - 1), LONGEST_WAIT_MS));
    }
  }
}

function timeLimit(): number {
  const given = process.env.PULLPROOF_MODEL_TIMEOUT || "300";
  const seconds = Number(given);
  if (seconds > 0 && seconds <= 86_400) return seconds;
  throw new UserError(`PULLPROOF_MODEL_TIMEOUT must be a number of seconds, up to a day's, not "${given}".`);
}

async function describeFailure(error: unknown, seconds: number): Promise<string> {
  if (error instanceof Error && error.name === "TimeoutError")
    return `did not answer in ${seconds} s. PULLPROOF_MODEL_TIMEOUT sets that limit.`;
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  // Masked before the cut, which could otherwise leave half a key.
  const cause = clip(oneLine(await mask(messageOf(error))), 300).replace(/\.$/, "");
  const unreached = APICallError.isInstance(error) && status === undefined;
  const remedy =
    status === 401 || status === 403
      ? " Check its key."
      : status === 404 || unreached
        ? " Check the model's id and address."
        : "";
  return `${status ? `answered ${status}` : "failed"}: ${cause}.${remedy}`;
}
