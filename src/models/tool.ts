import type { z } from "zod";

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** The text goes to the model, as does the message of anything thrown. */
  run(input: Input): Promise<string>;
}

/** Ties `run`'s argument to the schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}
