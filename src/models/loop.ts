import { z } from "zod";
import { ModelError, messageOf } from "../core/errors.ts";
import { mask } from "../repo/secrets.ts";
import { type Budget, BudgetError } from "./budget.ts";
import { callModel } from "./call.ts";
import { declare } from "./declare.ts";
import { type Exchange, History } from "./history.ts";
import type { Model } from "./model.ts";
import type { Reply } from "./reply.ts";
import { callInText, describeTools } from "./text-calls.ts";
import type { Tool } from "./tool.ts";
import { startTranscript } from "./transcript.ts";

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
  /** Ends the conversation by throwing its reason. A request that is cut off is still counted. */
  signal?: AbortSignal;
  /** Called before each request, to keep a long history within the model's context. */
  shorten?(history: History, model: Model): Promise<void>;
}

/**
 * The tool loop of every phase. It ends with a valid result and the model that gave it, or throws a ModelError.
 * When a model fails, its next fallback carries on from there. All that it sends is masked.
 */
export async function converse<Result>(conversation: Conversation<Result>): Promise<{ result: Result; model: Model }> {
  const { budget, finish, maxTurns } = conversation;
  const tools = [...conversation.tools, finish].map(declare);
  const history = new History(await mask(conversation.system), await mask(conversation.prompt));
  const chain = [conversation.model, ...conversation.model.fallbacks];
  const failures: string[] = [];
  const transcript = await startTranscript(conversation.model, history);
  let turnsLeft = maxTurns;

  /** Undefined when the turns run out. */
  async function talkTo(model: Model): Promise<{ result: Result } | undefined> {
    for (let missteps = 0; turnsLeft > 0; ) {
      await conversation.shorten?.(history, model);
      const mayContinue = turnsLeft > 1 && conversation.tools.length > 0;
      const reply = await callModel(model, budget, { history, tools, mayContinue, signal: conversation.signal });
      turnsLeft--;
      await transcript?.replied(model, reply);
      const outcome = await answerReply(conversation, reply);
      if (!("result" in outcome)) await transcript?.answered(outcome);
      missteps = "result" in outcome || outcome.some(({ misstep }) => !misstep) ? 0 : missteps + 1;
      if (missteps === 0) model.connection.health.worked();
      if ("result" in outcome) return outcome;
      if (missteps === MAX_MISSTEPS) {
        turnsLeft += missteps;
        throw new ModelError(
          `${model.name} gave ${missteps} replies in a row that were empty or not a valid tool call.`,
        );
      }
      const last = outcome.at(-1);
      if (last && turnsLeft === 1) last.answer += `\n\nYou have one reply left. Call ${finish.name} now.`;
      history.add(reply.messages, reply.tokens, outcome);
    }
    return undefined;
  }

  for (const [index, model] of chain.entries()) {
    try {
      const outcome = await talkTo(model);
      if (outcome) return { ...outcome, model };
      failures.push(`${model.name} did not finish in ${maxTurns} turns.`);
      break;
    } catch (error) {
      if (!(error instanceof ModelError) || error instanceof BudgetError) throw error;
      model.connection.health.failed(error);
      failures.push(error.message);
      await transcript?.failed(error);
      const next = chain[index + 1];
      if (!next) break;
      model.connection.say(`${error.message} Falling back to ${next.name}.`);
      history.flatten();
    }
  }
  throw new ModelError(failures.join(" "));
}

async function answerReply<Result>(
  conversation: Conversation<Result>,
  reply: Reply,
): Promise<{ result: Result } | Exchange[]> {
  const { name } = conversation.finish;
  const calls = reply.calls.length > 0 ? reply.calls : [{ ...callInText(reply.text, name), toolCallId: "" }];
  const exchanges: Exchange[] = [];
  let hasFailed = false;
  function refusal(toolName: string): Answer<never> | undefined {
    if (reply.finishReason === "error") return misstep("That reply broke off. Send it again.");
    if (toolName !== name) return undefined;
    // Taking the first of two endings would lose the second's findings.
    if (calls.filter((call) => call.toolName === name).length > 1)
      return misstep(`Call ${name} once, with everything in it.`);
    // The model ended in the belief that its edit was made.
    return hasFailed ? misstep(`An earlier call in this reply failed, so ${name} did not run.`) : undefined;
  }
  // In order, because an edit and the command that tests it often come in one reply.
  for (const call of calls) {
    const answer: Answer<Result> =
      refusal(call.toolName) ?? (await answerCall(conversation, call.toolName, call.input));
    if ("result" in answer) return answer;
    hasFailed ||= "misstep" in answer || "failed" in answer;
    exchanges.push({ ...call, answer: await mask(answer.text), misstep: "misstep" in answer });
  }
  return exchanges;
}

type Answer<Result> = { result: Result } | { text: string; misstep?: true; failed?: true };

function misstep(text: string): Answer<never> {
  return { text, misstep: true };
}

async function answerCall<Result>(
  { tools, finish }: Conversation<Result>,
  name: string,
  input: unknown,
): Promise<Answer<Result>> {
  const invalid = (error: z.ZodError) => misstep(`Invalid arguments for ${name}:\n${z.prettifyError(error)}`);
  // A local server drops the tools in silence when the model's chat template has no place for them.
  if (input === undefined) return misstep(`${describeTools([...tools, finish].map(declare))}\nEnd by calling ${name}.`);
  if (typeof input === "string") return misstep(`The arguments for ${name} are not a whole JSON object. Nothing ran.`);
  if (name === finish.name) {
    const parsed = finish.input.safeParse(input);
    if (!parsed.success) return invalid(parsed.error);
    const objection = await finish.object?.(parsed.data);
    return objection === undefined ? { result: parsed.data } : { text: objection };
  }
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) return misstep(`There is no tool called ${name}.`);
  // Many models send null for an argument that they mean to leave out.
  const parsed = tool.input.safeParse(
    Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value !== null)),
  );
  if (!parsed.success) return invalid(parsed.error);
  return tool.run(parsed.data).then(
    (text) => ({ text }),
    (error) => ({ text: `Error: ${messageOf(error)}`, failed: true }),
  );
}
