import { ModelError } from "../core/errors.ts";
import { count } from "../core/text.ts";
import type { History } from "./history.ts";
import type { Model } from "./model.ts";

/** No real window is this small, but a stand-in endpoint often reports such a count whatever it gets. */
const PLACEHOLDER_TOKENS = 1000;
/** Tokenizers differ, so only a wide gap shows a cut. */
const LEAST_SHARE = 0.6;

/** Some local servers would cut the prompt and not say so. */
export function checkFits(model: Model, { fewestTokens }: History): void {
  if (model.isContextAssumed || fewestTokens <= model.contextTokens) return;
  throw new ModelError(
    `The prompt outgrew ${model.name}'s context of ${count(model.contextTokens, "token")}. Use a model with a larger one.`,
  );
}

export function checkWasRead(model: Model, { fewestTokens }: History, reported: number): void {
  // A count that is exactly a power of two is a full window, so any gap shows a cut.
  const share = Number.isInteger(Math.log2(reported)) ? 1 : LEAST_SHARE;
  if (reported <= PLACEHOLDER_TOKENS || reported >= fewestTokens * share) return;
  throw new ModelError(
    `${model.name} read only ${count(reported, "token")} of a longer prompt, so the prompt was cut. Raise the server's context size, or give it as contextTokens under models.details in the config.`,
  );
}
