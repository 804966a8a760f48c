import { type Cost, sumCosts } from "../../core/cost.ts";
import { UserError } from "../../core/errors.ts";
import type { ReviewInputs } from "../../core/job.ts";
import type { Risk } from "../../core/record.ts";
import { estimateCost } from "../../models/budget.ts";
import { BYTES_PER_TOKEN } from "../../models/tokens.ts";
import { readChange } from "../../repo/change.ts";
import type { Context } from "../context.ts";
import { assignSeats, type Seat } from "./assign.ts";
import { type Desk, openDesk } from "./desk.ts";
import type { Packet } from "./packets.ts";
import { scopeOf } from "./scope.ts";

// What a packet has cost in the quality benchmark: instructions and tools, what one turn of lookups returns, and a verifier.
const OVERHEAD_TOKENS = 1500;
const FETCHED_TOKENS = 2500;
const VERIFIER_TOKENS = 4000;
const OUTPUT_TOKENS = 1500;

interface Forecast {
  requests: number;
  inputTokens: number;
  cost: Cost;
}

export interface Estimate {
  risk: Risk;
  reviewers: string[];
  least: Forecast;
  likely: Forecast;
  cap: Cost;
}

/** Prepares the review as far as its first request, reuse included, and sends nothing. */
export async function estimateReview(inputs: ReviewInputs, context: Context): Promise<Estimate> {
  const scope = scopeOf(await readChange(context.repo, inputs.base, inputs.head), inputs, context.config);
  if (scope.refusal) throw new UserError(scope.refusal);
  const seats = inputs.depth === "rules" ? [] : await assignSeats(await openDesk(inputs, scope, context));
  return {
    risk: scope.risk,
    reviewers: seats.map(({ model }) => model.name),
    ...forecast(seats),
    cap: context.budget.cap,
  };
}

/** `least` is one turn a packet and no findings. `likely` adds a turn of lookups and a verified finding. */
function forecast(seats: Seat[]): { least: Forecast; likely: Forecast } {
  const total = (requests: number, usage: (prompt: number) => { input: number; output: number }): Forecast => {
    const each = seats.flatMap(({ model, packets }) =>
      packets.map((packet) => ({ model, ...usage(promptTokens(packet)) })),
    );
    return {
      requests: each.length * requests,
      inputTokens: each.reduce((sum, { input }) => sum + input, 0),
      cost: sumCosts(each.map(({ model, ...tokens }) => estimateCost(model, tokens))),
    };
  };
  return {
    least: total(1, (prompt) => ({ input: prompt, output: 50 })),
    likely: total(3, (prompt) => ({
      input: 2 * prompt + FETCHED_TOKENS + VERIFIER_TOKENS,
      output: OUTPUT_TOKENS,
    })),
  };
}

function promptTokens(packet: Packet): number {
  return OVERHEAD_TOKENS + Math.ceil(packet.reduce((sum, { size }) => sum + size, 0) / BYTES_PER_TOKEN);
}

/** As many conversations as the budget could see to their end, and the providers take. More would spend it all on first turns. */
export function affordableAtOnce({ budget }: Desk, seats: Seat[]): number {
  const conversations = seats.reduce((sum, { packets }) => sum + packets.length, 0);
  const providers = new Set(seats.map(({ model }) => model.connection.limit));
  const most = [...providers].reduce((sum, { concurrency }) => sum + concurrency, 0);
  if (conversations <= seats.length) return seats.length;
  const { cost } = forecast(seats).likely;
  const share = Math.min(budget.cap.usd / cost.usd, budget.cap.tokens / cost.tokens);
  return Math.max(seats.length, Math.min(most, Math.floor(conversations * share)));
}
