import { jsonSchema, type ModelMessage, type ToolResultPart } from "ai";
import { z } from "zod";
import { ModelError, messageOf } from "../core/errors.ts";
import { mask } from "../repo/secrets.ts";
import type { Budget } from "./budget.ts";
import { callModel } from "./call.ts";
import type { Model } from "./providers.ts";
import type { Tool } from "./tool.ts";

const MAX_MISSTEPS = 3;

export interface Conversation<Result> {
  model: Model;
  budget: Budget;
  system: string;
  prompt: string;
  tools: Tool[];
  /** The tool that the model calls to end. `object` may send it back to work with the reason. */
  finish: Omit<Tool<Result>, "run"> & { object?(result: Result): Promise<string | undefined> };
  maxTurns: number;
}

/** The tool loop of every phase. It ends with a valid result or throws a ModelError. All that it sends is masked. */
export async function converse<Result>(conversation: Conversation<Result>): Promise<{ result: Result; model: Model }> {
  const { model, budget, finish, maxTurns } = conversation;
  const tools = Object.fromEntries([...conversation.tools, finish].map((tool) => [tool.name, declare(tool)]));
  const system = await mask(conversation.system);
  const messages: ModelMessage[] = [{ role: "user", content: await mask(conversation.prompt) }];
  let missteps = 0;

  for (let turn = 1; turn <= maxTurns; turn++) {
    const reply = await callModel(model, budget, { system, messages, tools });
    if (reply.finishReason === "content-filter") throw new ModelError(`${model.name} refused the request.`);
    if (reply.finishReason === "length") throw new ModelError(`${model.name}'s reply was cut off at its output limit.`);
    messages.push(...reply.response.messages.filter(({ role }) => role === "assistant"));

    const calls =
      reply.toolCalls.length > 0
        ? reply.toolCalls
        : [{ toolName: finish.name, toolCallId: "", input: jsonIn(reply.text) }];
    const results: ToolResultPart[] = [];
    const answers: Answer<Result>[] = [];
    // In order, because an edit and the command that tests it often come in one reply.
    for (const { toolName, toolCallId, input } of calls) {
      const answer = await answerCall(conversation, toolName, input);
      if ("result" in answer) return { result: answer.result, model };
      answers.push(answer);
      results.push({
        type: "tool-result",
        toolName,
        toolCallId,
        output: { type: "text", value: await mask(answer.text) },
      });
    }

    missteps = answers.every((answer) => "misstep" in answer) ? missteps + 1 : 0;
    if (missteps === MAX_MISSTEPS) {
      throw new ModelError(
        `${model.name} gave ${MAX_MISSTEPS} replies in a row that were empty or not a valid tool call.`,
      );
    }
    if (reply.toolCalls.length > 0) messages.push({ role: "tool", content: results });
    else
      messages.push({
        role: "user",
        content: results.map(({ output }) => ("value" in output ? output.value : "")).join(""),
      });
    if (turn === maxTurns - 1)
      messages.push({ role: "user", content: `You have one reply left. Call ${finish.name} now.` });
  }
  throw new ModelError(`${model.name} did not finish in ${maxTurns} turns.`);
}

type Answer<Result> = { result: Result } | { text: string; misstep?: true };

async function answerCall<Result>(
  { tools, finish }: Conversation<Result>,
  name: string,
  input: unknown,
): Promise<Answer<Result>> {
  const invalid = (error: z.ZodError) => ({
    text:
      input === undefined
        ? `Use the tools, and end by calling ${name}.`
        : `Invalid arguments for ${name}:\n${z.prettifyError(error)}`,
    misstep: true as const,
  });
  if (name === finish.name) {
    const parsed = finish.input.safeParse(input);
    if (!parsed.success) return invalid(parsed.error);
    const objection = await finish.object?.(parsed.data);
    return objection === undefined ? { result: parsed.data } : { text: objection };
  }
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) return { text: `There is no tool called ${name}.`, misstep: true };
  const parsed = tool.input.safeParse(input);
  if (!parsed.success) return invalid(parsed.error);
  return { text: await tool.run(parsed.data).catch((error) => `Error: ${messageOf(error)}`) };
}

/** Providers get a plain schema to go by. The strict check is ours, in `answerCall`. */
function declare({ description, input }: Pick<Tool, "description" | "input">) {
  const { $schema, ...schema } = z.toJSONSchema(input, { io: "input" });
  return { description, inputSchema: jsonSchema(schema as Parameters<typeof jsonSchema>[0]), strict: false };
}

/** Models with no tool calling answer with the same JSON as text, often inside a fence or after a sentence. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  } catch {
    return undefined;
  }
}
