import { type Plan, planSections } from "../core/plan.ts";
import { plain } from "./markdown.ts";

export function planMarkdown(plan: Plan): string {
  const sections = planSections(plan, (path) => `\`${path}\``).map(
    ([heading, lines]) => `**${heading}**\n\n${lines.map((line) => `- ${plain(line)}`).join("\n")}`,
  );
  return [plain(plan.summary), ...sections].join("\n\n");
}
