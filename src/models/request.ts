import type { JSONSchema7 } from "@ai-sdk/provider";
import { digest } from "../core/text.ts";
import type { Declaration } from "./declare.ts";
import type { History } from "./history.ts";
import type { Model } from "./model.ts";
import { type Reply, replyOf } from "./reply.ts";
import { callOptions, type Setting, withCacheMark } from "./settings.ts";
import { describeTools } from "./text-calls.ts";

const TOKENS_PER_TOOL = 200;

export interface Request {
  history: History;
  tools: Declaration[];
  /** Whether another turn is likely. Writing to a cache costs extra, and pays only then. */
  mayContinue: boolean;
  signal?: AbortSignal;
}

export function inputOf({ history, tools }: Request): number {
  return history.tokens + TOKENS_PER_TOOL * tools.length;
}

/** One HTTP request, with no retry. It goes straight to the provider's package: `ai` would add a tenth to a small review. */
export async function send(model: Model, request: Request, settings: Set<Setting>): Promise<Reply> {
  const { history, tools, mayContinue, signal } = request;
  const languageModel = await model.connection.load();
  const hasTools = settings.has("tools");
  if (!hasTools && history.messages.some(({ role }) => role === "tool")) history.flatten();
  const system = {
    role: "system" as const,
    content: hasTools ? history.system : `${history.system}\n\n${describeTools(tools)}`,
  };
  // The mark at the previous request's end reads what that one wrote.
  const marks = settings.has("caching") ? [history.sentUpTo, mayContinue ? history.messages.length - 1 : -1] : [];
  const declared = tools.map(({ name, description, schema }) => ({
    type: "function" as const,
    name,
    description,
    inputSchema: schema as JSONSchema7,
    strict: false,
  }));

  const late = AbortSignal.timeout(Math.ceil(model.connection.timeoutSeconds * 1000));
  try {
    const result = await languageModel.doGenerate({
      ...callOptions(model, settings, digest([history.system, history.prompt])),
      ...(hasTools && { tools: declared, toolChoice: { type: "auto" } }),
      prompt: [
        marks.some((index) => index >= 0) ? withCacheMark(system) : system,
        ...history.messages.map((message, index) => (marks.includes(index) ? withCacheMark(message) : message)),
      ],
      abortSignal: signal ? AbortSignal.any([signal, late]) : late,
    });
    return replyOf(result, inputOf(request));
  } catch (error) {
    // A reply that stalls halfway would otherwise count as unreadable.
    late.throwIfAborted();
    throw error;
  }
}
