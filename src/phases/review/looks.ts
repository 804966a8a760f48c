import { messageOf } from "../../core/errors.ts";
import type { Look } from "../../core/note.ts";
import { digest } from "../../core/text.ts";
import type { Tool } from "../../models/tool.ts";

/** Line numbers are left out, so that code which only moved is the same code. */
function seen(answer: string): string {
  return digest(answer.replace(/^(@@ \d+( is next.*)?| \d+:)/gm, "")).slice(0, 16);
}

const answerOf = (tool: Tool, input: unknown) => tool.run(input).catch((error) => `Error: ${messageOf(error)}`);

/** The same tools, noting what each call was shown. */
export function watchTools(tools: Tool[]): { tools: Tool[]; looks: Look[] } {
  const looks: Look[] = [];
  const watched = tools.map((tool) => ({
    ...tool,
    async run(input: unknown) {
      const answer = await answerOf(tool, input);
      looks.push({ tool: tool.name, input, seen: seen(answer) });
      return answer;
    },
  }));
  return { tools: watched, looks };
}

/** Whether all that a model read and searched for would come back the same now. */
export async function stillHold(looks: Look[], tools: Tool[]): Promise<boolean> {
  for (const look of looks) {
    const tool = tools.find(({ name }) => name === look.tool);
    const input = tool?.input.safeParse(look.input);
    if (!tool || !input?.success || seen(await answerOf(tool, input.data)) !== look.seen) return false;
  }
  return true;
}
