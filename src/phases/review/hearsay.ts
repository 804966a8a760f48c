import type { Finding } from "../../core/finding.ts";
import { mask } from "../../repo/secrets.ts";
import type { Desk } from "./desk.ts";
import { grounder } from "./ground.ts";

/** Another bot's comments, as claims for the verifier. They are warnings: its word does not set a severity. */
export async function fromHearsay({ hearsay, files, head }: Desk): Promise<Finding[]> {
  const ground = grounder(files, head);
  const texts = await head.readMany(hearsay.map(({ path }) => path));
  const findings = hearsay.map(async ({ source, path, line, text }) => {
    const quote = await mask(texts.get(path)?.split("\n")[line - 1] ?? "");
    const body = await mask(text);
    const [title = ""] = body.trim().split("\n");
    return (await ground({ path, line, quote, severity: "warning", category: "reported", title, body }, source)) ?? [];
  });
  return (await Promise.all(findings)).flat();
}
