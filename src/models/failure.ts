import type { APICallError } from "@ai-sdk/provider";
import { messageOf } from "../core/errors.ts";
import { clip, oneLine } from "../core/text.ts";
import { mask } from "../repo/secrets.ts";

export interface Failure {
  /** An `unreadable` reply came with no error status. A `request` was turned down for what it held. */
  kind: "rate limit" | "fault" | "timeout" | "set-up" | "request" | "unreadable";
  status?: number;
  /** The endpoint's own words, unmasked. */
  text: string;
  retryAfterMs?: number;
}

export function classify(error: unknown): Failure {
  const text = messageOf(error);
  if (error instanceof Error && error.name === "TimeoutError") return { kind: "timeout", text };
  if (!isCallError(error)) return { kind: "unreadable", text };
  const { statusCode: status, responseHeaders = {}, responseBody = "", isRetryable } = error;
  if (status && status < 300) return { kind: "unreadable", text };
  // An error in a shape that the SDK does not know has only the status line as its message.
  const failure = { status, text: error.data ? text : `${text} ${clip(responseBody, 2000)}` };
  if (status === 401 || status === 402 || status === 404) return { ...failure, kind: "set-up" };
  if (!isRetryable) return { ...failure, kind: "request" };
  return { ...failure, kind: status === 429 ? "rate limit" : "fault", retryAfterMs: retryAfter(responseHeaders) };
}

/** Whether time alone may cure it. Some providers report a spent quota as a bad request. */
export function isOutage({ kind, status, text }: Failure): boolean {
  if (kind === "request") return /quota|usage limit|credit balance/i.test(text);
  return kind === "rate limit" || kind === "fault" || kind === "timeout" || status === 402;
}

function isCallError(error: unknown): error is APICallError {
  return error instanceof Error && error.name === "AI_APICallError";
}

function retryAfter(headers: Record<string, string>): number | undefined {
  const given = headers["retry-after"] || undefined;
  return [Number(headers["retry-after-ms"]), Number(given) * 1000, Date.parse(given ?? "") - Date.now()].find(
    (wait) => wait >= 0,
  );
}

/** The end of a sentence that starts with the model's name. */
export async function describe({ kind, status, text }: Failure, timeoutSeconds: number): Promise<string> {
  if (kind === "timeout") return `did not answer in ${timeoutSeconds} s. PULLPROOF_MODEL_TIMEOUT sets that limit.`;
  // Masked before the cut, which could otherwise leave half a key.
  const cause = clip(oneLine(await mask(text)), 300).replace(/\.$/, "");
  if (kind === "unreadable") return `sent a reply that could not be read: ${cause}.`;
  const remedy =
    status === 401 || status === 403
      ? " Check its key."
      : status === 404 || status === undefined
        ? " Check the model's id and address."
        : "";
  return `${status ? `answered ${status}` : "failed"}: ${cause}.${remedy}`;
}
