import { calcPrice } from "@pydantic/genai-prices";
import { type Cost, costOf, fits, sumCosts } from "../core/cost.ts";
import { ModelError } from "../core/errors.ts";
import type { Spend } from "../core/record.ts";
import type { Model } from "./providers.ts";

export interface Usage {
  /** Includes the cached tokens. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** The cap refused a call. No other model is tried. */
export class BudgetError extends ModelError {}

export function estimateCost({ provider, id }: Model, { input, output, cacheRead, cacheWrite }: Usage): Cost {
  const usage = {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cacheRead ?? 0,
    cache_write_tokens: cacheWrite ?? 0,
  };
  // A compatible endpoint may serve a known name at any price.
  const known = provider === "compatible" ? null : calcPrice(usage, id, { providerId: provider });
  return known ? { usd: known.total_price, tokens: 0 } : { usd: 0, tokens: input + output };
}

/** One phase's allowance, shared by all its calls. */
export class Budget {
  readonly spend: Spend = { requests: 0, inputTokens: 0, outputTokens: 0, usd: 0, unpricedTokens: 0 };
  readonly #inFlight = new Map<Promise<unknown>, Cost>();

  constructor(readonly cap: Cost) {}

  /** Makes the call only if its worst case fits beside the worst cases of those under way. */
  async spendOn<T extends { usage: Usage }>(model: Model, worstCase: Usage, call: () => Promise<T>): Promise<T> {
    const reserved = estimateCost(model, worstCase);
    while (!fits(sumCosts([costOf(this.spend), reserved, ...this.#inFlight.values()]), this.cap)) {
      if (this.#inFlight.size === 0) throw new BudgetError(this.#refusal(model, reserved));
      await Promise.race(this.#inFlight.keys());
    }
    this.spend.requests++;
    const result = call().then((reply) => {
      this.#charge(model, reply.usage);
      return reply;
    });
    const ended: Promise<unknown> = Promise.allSettled([result]).then(() => this.#inFlight.delete(ended));
    this.#inFlight.set(ended, reserved);
    return result;
  }

  #charge(model: Model, usage: Usage): void {
    const { usd, tokens } = estimateCost(model, usage);
    this.spend.inputTokens += usage.input;
    this.spend.outputTokens += usage.output;
    this.spend.usd += usd;
    this.spend.unpricedTokens += tokens;
  }

  #refusal(model: Model, reserved: Cost): string {
    const cap =
      reserved.tokens > 0
        ? `${Math.floor(this.cap.tokens).toLocaleString("en-US")} tokens`
        : `$${this.cap.usd.toFixed(2)}`;
    return `The next call to ${model.name} could exceed this run's budget of ${cap}. Raise it under "budget:" in the config.`;
  }
}
