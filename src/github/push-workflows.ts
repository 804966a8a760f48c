import picomatch from "picomatch";
import { parseDocument } from "yaml";
import { z } from "zod";
import { type Hub, readFile } from "./hub.ts";
import { CONTROL_WORKFLOW, WORKFLOWS } from "./names.ts";
import type { Policy } from "./policy.ts";

const patterns = z.union([z.string(), z.array(z.string())]).optional();
const filtersSchema = z.object({
  branches: patterns,
  tags: patterns,
  "tags-ignore": patterns,
  "branches-ignore": patterns,
});
const triggerSchema = z.object({ on: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.unknown())]) });

/** The workflows that a push to the default branch may start. A merge made with a workflow's token starts none of them. */
export async function pushWorkflows(hub: Hub, { branch, tip }: Policy): Promise<string[]> {
  const { data } = await hub.api.rest.repos.getContent({ ...hub.at, path: WORKFLOWS, ref: tip });
  const files = (Array.isArray(data) ? data : []).filter(
    ({ name }) => /\.ya?ml$/.test(name) && name !== CONTROL_WORKFLOW,
  );
  const texts = await Promise.all(files.map(({ path }) => readFile(hub, path, tip)));
  return files.filter((_, index) => runsOnPush(texts[index] ?? "", branch)).map(({ name }) => name);
}

function runsOnPush(text: string, branch: string): boolean {
  const on = triggerSchema.safeParse(parseDocument(text).toJS()).data?.on ?? [];
  if (typeof on === "string" || Array.isArray(on)) return [on].flat().includes("push");
  if (!("push" in on)) return false;
  const filters = filtersSchema.safeParse(on.push).data ?? {};
  const matches = (globs: string | string[]) => picomatch.isMatch(branch, globs, { nonegate: true });
  if (filters.branches) return matches(filters.branches);
  if (filters["branches-ignore"]) return !matches(filters["branches-ignore"]);
  return !filters.tags && !filters["tags-ignore"];
}
