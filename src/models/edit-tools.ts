import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { describeRun } from "../core/record.ts";
import { MASK } from "../repo/secrets.ts";
import type { Workspace } from "../repo/workspace.ts";
import type { WritableTree } from "../repo/worktree-files.ts";
import { readOrExplain } from "./read-tools.ts";
import { defineTool, type Tool } from "./tool.ts";

/** A model sees neither carriage returns nor secrets, so writing its text back as it is would lose them. */
async function save(files: WritableTree, path: string, before: string | undefined, after: string): Promise<string> {
  if (after.includes(MASK) && !before?.includes(MASK)) {
    throw new UserError(`"${MASK}" stands for a value that you cannot see. Use edit, and leave that line alone.`);
  }
  await files.write(path, after);
  return `Saved ${path}.`;
}

const endingsOf = (file: string | undefined, text: string) =>
  file?.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;

export async function editFile(
  files: WritableTree,
  { path, old, new: replacement }: { path: string; old: string; new: string },
): Promise<string> {
  const before = await readOrExplain(files, path);
  if (before.includes("\uFFFD"))
    throw new UserError(`${path} is not UTF-8, and edit would damage it. Change it with run.`);
  const converted = endingsOf(before, old);
  const parts = before.split(before.includes(converted) ? converted : old);
  if (parts.length === 1) throw new UserError(`That text is not in ${path}. Read the file, and copy it exactly.`);
  if (parts.length > 2)
    throw new UserError(`That text occurs ${parts.length - 1} times in ${path}. Add the lines around it.`);
  return save(files, path, before, parts.join(endingsOf(before, replacement)));
}

export function editTools({ files, run }: Workspace): Tool[] {
  return [
    defineTool({
      name: "edit",
      description: "Replace text that occurs exactly once in a file.",
      input: z.object({ path: z.string(), old: z.string().min(1), new: z.string() }),
      run: (edit) => editFile(files, edit),
    }),
    defineTool({
      name: "write",
      description: "Create a file, or replace all of one.",
      input: z.object({ path: z.string(), content: z.string() }),
      async run({ path, content }) {
        const before = await files.read(path);
        return save(files, path, before, endingsOf(before, content));
      },
    }),
    defineTool({
      name: "run",
      description: "Run a shell command at the repository's root, with no network.",
      input: z.object({ command: z.string() }),
      async run({ command }) {
        const result = await run(command);
        return `${result.output}\n[${describeRun({ ...result, command: "The command" })}]`;
      },
    }),
  ];
}
