import type { z } from "zod";
import { messageOf, UserError } from "../../core/errors.ts";
import type { Finding } from "../../core/finding.ts";
import { isTest } from "../../core/paths.ts";
import { clip, clipMiddle, oneLine } from "../../core/text.ts";
import { editFile } from "../../models/edit-tools.ts";
import { converse } from "../../models/loop.ts";
import type { Tree } from "../../repo/tree.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { paragraphs, tagged } from "../prompt.ts";
import { brief } from "./brief.ts";
import type { Desk } from "./desk.ts";
import { attemptSchema, REPRODUCER } from "./prompt.ts";

const MAX_TRIES = 3;

type Attempt = z.infer<typeof attemptSchema>;
type Proof = Pick<Finding, "reproduction" | "notReproduced">;

/**
 * A model writes a test and a fix, and only our own runs of them count. Coming to nothing takes nothing from the
 * finding. `final` is false where the cause was not the finding's, so that a later review tries again.
 */
export async function reproduce(
  desk: Desk,
  open: () => Promise<Workspace>,
  finding: Finding,
): Promise<{ proof: Proof; final: boolean }> {
  let proof: Proof = {};
  let tries = 0;
  try {
    const workspace = await open();
    const object = async (attempt: Attempt) => {
      const outcome =
        attempt.cannot && !attempt.test
          ? attempt.cannot
          : await workspace.exclusively(() => tryOut(workspace, attempt)).catch(messageOf);
      proof =
        typeof outcome === "string"
          ? { notReproduced: clip(oneLine(outcome.split("\n")[0] ?? ""), 300) }
          : { reproduction: outcome };
      return typeof outcome === "string" && attempt.test && ++tries < MAX_TRIES ? outcome : undefined;
    };
    const model = desk.models().pick("builder", desk.tier);
    await converse({
      model,
      budget: desk.budget,
      tools: desk.tools,
      system: REPRODUCER,
      prompt: paragraphs(
        await brief(desk, finding, model, desk.tools),
        tagged("project", await describeLayout(desk.head, workspace)),
      ),
      finish: {
        name: "reproduce",
        description: "Run the test without the fix and with it.",
        input: attemptSchema,
        object,
      },
      maxTurns: 8,
    });
    desk.log(
      `reproduce: ${finding.path}:${finding.line} ${proof.reproduction ? "failed its test, and passed with the fix" : "was not reproduced"}`,
    );
    return { proof, final: true };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { proof: { notReproduced: clip(oneLine(error.message), 300) }, final: false };
  }
}

/** Enough to import the code and run a file without looking anything up. */
async function describeLayout(head: Tree, { project }: Workspace): Promise<string> {
  const texts = await head.readMany(["package.json", "go.mod"]);
  // Top-level keys are those at the file's first indentation.
  const manifest = texts.get("package.json") ?? "";
  const keys = new RegExp(`^${/^[ \t]+/m.exec(manifest)?.[0] ?? ""}"(name|type|main|module)":.*`, "gm");
  const entries = [
    ...(manifest.match(keys) ?? []).map((line) => `package.json: ${line.trim()}`),
    ...(texts.get("go.mod")?.match(/^module .*/m) ?? []),
  ];
  const tests = (await head.list()).filter((path) => isTest(path)).slice(0, 3);
  return [
    ...entries,
    ...project.checks.map(({ command }) => `Check: ${command}`),
    ...tests.map((path) => `A test: ${path}`),
  ].join("\n");
}

/** Returns the proof, or what to tell the model. */
async function tryOut(
  workspace: Workspace,
  { path, test, command, fix }: Attempt,
): Promise<Finding["reproduction"] | string> {
  const { files } = workspace;
  if (!path || !test || !command || !fix?.length) return "Give path, test, command and fix, or else only cannot.";
  if ((await files.read(path)) !== undefined) return `${path} exists already. Name a new file.`;
  for (const edit of fix) {
    if (isTest(edit.path) || (await files.read(edit.path)) === undefined)
      return `The fix may change only existing source files, and ${edit.path} is not one.`;
  }

  const run = async (edits: NonNullable<Attempt["fix"]>) => {
    try {
      await files.write(path, test);
      for (const edit of edits) await editFile(files, edit);
      return await workspace.run(command);
    } finally {
      await workspace.reset();
    }
  };
  const shown = ({ output }: { output: string }) => clipMiddle(output, 3000);
  const unfixed = await run([]);
  if (unfixed.exitCode === 0)
    return `The test passes on the code as it stands, so it shows no fault. The claim may be wrong.\n${shown(unfixed)}`;
  const fixed = await run(fix);
  if (fixed.exitCode !== 0) return `The test fails with the fix too.\n${shown(fixed)}`;
  // A test that fails only the first time, by chance or by design, proves nothing.
  if ((await run([])).exitCode === 0) return "The test does not fail every time.";

  const signed = (sign: string, text: string) => text.replace(/\n$/, "").replace(/^/gm, sign);
  const diff = fix.map((edit) => `--- ${edit.path}\n${signed("-", edit.old)}\n${signed("+", edit.new)}`).join("\n");
  return { path, command, test: clip(test, 8000), output: clipMiddle(unfixed.output, 2000), fix: clip(diff, 4000) };
}
