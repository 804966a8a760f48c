import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export const MASK = "[masked secret]";

export interface Secret {
  kind: string;
  start: number;
  end: number;
}

// Without `filter-comments`, a comment in the scanned text cannot switch the scan off.
const config = {
  rules: rules.filter(({ meta }) => !meta.id.includes("filter-comments")).map((rule) => ({ id: rule.meta.id, rule })),
};

/** Formats that secretlint lacks. */
const PATTERNS = {
  google: /\bAIza[\w-]{35}(?![\w-])/g,
  stripe: /\b[sr]k_live_[A-Za-z0-9]{20,}/g,
  github: /\bghs_[\w.-]{36,}/g,
};

export async function findSecrets(content: string): Promise<Secret[]> {
  // secretlint drops a leading BOM, which would shift its ranges.
  const source = { content: content.replace(/^\uFEFF/, " "), filePath: "text.txt", contentType: "text" as const };
  const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
  return [
    ...messages.map(({ ruleId, range: [start, end] }) => ({
      kind: ruleId.replace("@secretlint/secretlint-rule-", ""),
      start,
      end,
    })),
    ...Object.entries(PATTERNS).flatMap(([kind, pattern]) =>
      [...content.matchAll(pattern)].map(({ index, 0: match }) => ({ kind, start: index, end: index + match.length })),
    ),
  ].sort((a, b) => a.start - b.start);
}

/** The variables that hold Pullproof's own credentials. No config can let them into the sandbox. */
export function isOwnCredential(name: string): boolean {
  return /_API_KEY$|^(GITHUB_TOKEN|GH_TOKEN|PRIVATE_KEY|WEBHOOK_SECRET)$|^(INPUT|ACTIONS)_.*TOKEN$/.test(name);
}

/** Hides recognised secrets and this process's own credentials. Line numbers stay as they were. */
export async function mask(text: string): Promise<string> {
  let masked = "";
  let position = 0;
  for (const { start, end } of await findSecrets(text)) {
    if (end <= position) continue;
    const lineBreaks = text.slice(Math.max(start, position), end).replace(/[^\n]/g, "");
    masked += text.slice(position, start) + MASK + lineBreaks;
    position = end;
  }
  masked += text.slice(position);
  // A short value, such as "mock" for a local endpoint, would blank out ordinary words.
  const own = Object.entries(process.env).flatMap(([name, value = ""]) =>
    isOwnCredential(name) && value.length >= 12 ? [value] : [],
  );
  return own.reduce((result, value) => result.replaceAll(value, MASK), masked);
}
