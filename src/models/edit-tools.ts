import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { describeRun } from "../core/record.ts";
import { listSome } from "../core/text.ts";
import { MASK } from "../repo/secrets.ts";
import type { Workspace } from "../repo/workspace.ts";
import type { WritableTree } from "../repo/worktree-files.ts";
import { readOrExplain } from "./read-tools.ts";
import { defineTool, type Tool } from "./tool.ts";

const BOM = "\uFEFF";

/** A model sees neither carriage returns, byte-order marks nor secrets, so writing its text back as it is would lose them. */
async function save(files: WritableTree, path: string, before: string | undefined, after: string): Promise<string> {
  if (after.includes(MASK) && !before?.includes(MASK)) {
    throw new UserError(`"${MASK}" stands for a value that you cannot see. Use edit, and leave that line alone.`);
  }
  await files.write(path, before?.startsWith(BOM) && !after.startsWith(BOM) ? BOM + after : after);
  return `Saved ${path}.`;
}

/** Gives `text` the line endings that most of `model`'s lines have. */
function endingsOf(model: string, text: string): string {
  const isCrlf = model.split("\r\n").length > model.split(/(?<!\r)\n/).length;
  return isCrlf ? text.replace(/\r?\n/g, "\r\n") : text;
}

export async function editFile(
  files: WritableTree,
  { path, old, new: replacement }: { path: string; old: string; new: string },
): Promise<string> {
  const before = await readOrExplain(files, path);
  if (before.includes("\uFFFD"))
    throw new UserError(`${path} is not UTF-8, and edit would damage it. Change it with run.`);
  // A file can mix its line endings, so the text that is replaced says which to use.
  const found = [old.replace(/\r?\n/g, "\r\n"), old].find((text) => before.includes(text)) ?? old;
  const parts = before.split(found);
  if (parts.length === 1) throw new UserError(`That text is not in ${path}. Read the file, and copy it exactly.`);
  if (parts.length > 2)
    throw new UserError(`That text occurs ${parts.length - 1} times in ${path}. Add the lines around it.`);
  return save(files, path, before, parts.join(endingsOf(found.includes("\n") ? found : before, replacement)));
}

export function editTools({ files, run, newFiles, install, project }: Workspace): Tool[] {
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
        const saved = await save(files, path, before, endingsOf(before ?? "", content));
        return (await files.ignores(path)) ? `${saved} Git ignores it, so it will not be committed.` : saved;
      },
    }),
    defineTool({
      name: "run",
      description:
        "Run a shell command at the repository's root, with no network. Use it to delete, move or chmod files too.",
      input: z.object({ command: z.string() }),
      async run({ command }) {
        const before = new Set(await newFiles());
        const result = await run(command);
        const made = (await newFiles()).filter((file) => !before.has(file));
        const note =
          made.length > 0 ? `. These new files will be committed unless you delete them: ${listSome(made, 10)}` : "";
        return `${result.output}\n[${describeRun({ ...result, command: "The command" })}${note}]`;
      },
    }),
    ...(project.installers.some(({ safe }) => safe)
      ? [
          defineTool({
            name: "install",
            description: "Install the dependencies that you added to a manifest, and update the lockfile. Slow.",
            input: z.object({}),
            run: () => install().then(() => "Installed."),
          }),
        ]
      : []),
  ];
}
