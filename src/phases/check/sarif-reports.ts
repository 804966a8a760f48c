import type { Check } from "../../core/commands-config.ts";
import type { ChangedFile } from "../../core/diff.ts";
import { UserError } from "../../core/errors.ts";
import type { ToolResult } from "../../core/tool-result.ts";
import { mask } from "../../repo/secrets.ts";
import type { Workspace } from "../../repo/workspace.ts";
import { withinChange } from "../../rules/imported.ts";
import { readSarif } from "../../rules/sarif.ts";

/** What a check's SARIF reports say of the change, or why they cannot be used. */
export async function importReports(
  reports: string[],
  check: Check,
  workspace: Workspace,
  changed: ChangedFile[],
): Promise<{ results?: ToolResult[]; fault?: string }> {
  if (reports.length === 0) return { fault: `it wrote no SARIF report at ${check.sarif}` };
  const paths = await workspace.files.list();
  try {
    const all = reports.flatMap((text) => readSarif(text, `its report at ${check.sarif}`, paths, check.dir));
    const masked = withinChange(all, changed).map(async (each) => ({ ...each, message: await mask(each.message) }));
    return { results: await Promise.all(masked) };
  } catch (error) {
    if (error instanceof UserError) return { fault: await mask(error.message.replace(/\.$/, "")) };
    throw error;
  }
}
