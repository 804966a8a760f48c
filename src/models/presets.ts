import type { ModelsConfig, Role } from "../core/models-config.ts";
import type { Tier } from "../core/record.ts";

export type Size = "cheap" | "middle" | "strong" | "top";

export const LINE_UPS: Record<string, Record<Size, string>> = {
  anthropic: {
    cheap: "claude-haiku-5-5",
    middle: "claude-sonnet-5-5",
    strong: "claude-opus-5-5",
    top: "claude-fable-5-1",
  },
  // OpenAI has nothing between its middle model and one at five times the price.
  openai: { cheap: "gpt-6-luna", middle: "gpt-6.1-sol", strong: "gpt-6.1-sol", top: "gpt-6-astra" },
  google: {
    cheap: "gemini-3.5-flash-lite",
    middle: "gemini-3.8-flash",
    strong: "gemini-4-argon",
    top: "gemini-4-argon",
  },
};

/** `seat` counts a review's reviewers from 0. The first keeps its size where it can, so its results stay reusable. */
export function sizeFor(preset: ModelsConfig["preset"], role: Role, tier: Tier, seat: number): Size {
  if (role === "light") return preset === "best" ? "middle" : "cheap";
  if (preset === "economy") {
    const isSpared = role === "reviewer" && (tier === "low" || (tier === "medium" && seat > 0));
    return isSpared ? "cheap" : "middle";
  }
  const isDemanding = tier === "high" && (role !== "reviewer" || seat >= 2);
  if (preset === "best") return isDemanding ? "top" : "strong";
  return isDemanding ? "strong" : "middle";
}
