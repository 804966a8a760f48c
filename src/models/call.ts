import { ModelError } from "../core/errors.ts";
import type { Budget } from "./budget.ts";
import { checkFits, checkWasRead } from "./context-size.ts";
import { classify, describe, type Failure, isOutage } from "./failure.ts";
import type { Model } from "./model.ts";
import type { Reply } from "./reply.ts";
import { inputOf, type Request, send } from "./request.ts";
import { outputLimit, refusedIn, settingsFor } from "./settings.ts";

const TRIES = { "rate limit": 5, fault: 3 };
const LONGEST_WAIT_MS = 120_000;

/** One whole reply to the whole prompt, within the budget, or a ModelError. */
export async function callModel(model: Model, budget: Budget, request: Request): Promise<Reply> {
  const { health, limit } = model.connection;
  health.check();
  checkFits(model, request.history);
  const input = inputOf(request);
  const worstCase = { input, cacheWrite: input, output: outputLimit(model) };
  // One reservation covers every try, because only a request that was turned down, and so not billed, is repeated.
  const reply = await limit(() => budget.reserve(model, worstCase, () => persist(model, budget, request)));
  checkWasRead(model, request.history, reply.usage.input);
  if (reply.finishReason === "content-filter") throw new ModelError(`${model.name} refused the request.`);
  if (reply.finishReason === "length")
    throw new ModelError(
      `${model.name}'s reply was cut off at its output limit. outputTokens under models.details sets it.`,
    );
  return reply;
}

async function persist(model: Model, budget: Budget, request: Request): Promise<Reply> {
  const { health, throttle, refused, say, timeoutSeconds } = model.connection;
  const successesBefore = health.successes;
  let tries = 0;
  let waited = 0;

  /** Undefined asks for another try. */
  async function attempt(): Promise<Reply | undefined> {
    health.check();
    const settings = settingsFor(model);
    try {
      const reply = await send(model, request, settings);
      budget.charge(model, reply.usage);
      throttle.answered();
      return reply;
    } catch (error) {
      const failure = classify(error);
      const wasAccepted = failure.kind === "timeout" || failure.kind === "unreadable" || request.signal?.aborted;
      budget.charge(model, { input: wasAccepted ? inputOf(request) : 0, output: 0 });
      request.signal?.throwIfAborted();
      const setting = refusedIn(failure, settings);
      if (setting) {
        refused.add(setting);
        say(`${model.name} does not take ${setting}. Going on without.`);
      } else if (!backOff(failure)) {
        throw await giveUp(failure, error);
      }
      return undefined;
    }
  }

  function backOff({ kind, retryAfterMs = 1000 * 2 ** tries }: Failure): boolean {
    if (kind !== "rate limit" && kind !== "fault") return false;
    waited += retryAfterMs;
    if (++tries >= TRIES[kind] || waited > LONGEST_WAIT_MS) return false;
    throttle.backOff(kind, retryAfterMs);
    if (kind === "rate limit") say(`${model.name} is rate-limited. Slowing down.`);
    return true;
  }

  async function giveUp(failure: Failure, cause: unknown): Promise<ModelError> {
    const error = new ModelError(`${model.name} ${await describe(failure, timeoutSeconds)}`, { cause });
    if (isOutage(failure)) health.outage = { waitMs: failure.retryAfterMs ?? 0 };
    // If it served others meanwhile, the trouble may lie with this request alone.
    const isOut = ["rate limit", "fault", "timeout"].includes(failure.kind) && health.successes === successesBefore;
    if (isOut || failure.kind === "set-up") health.rest(error);
    return error;
  }

  for (;;) {
    const reply = await throttle.run(tries, attempt, request.signal);
    if (reply) return reply;
  }
}
