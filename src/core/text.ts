import { createHash } from "node:crypto";

export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 24);
}

/** Twelve digits, because an approval names this id and seven can be collided on purpose in minutes. */
export function shortId(id: string): string {
  return id.slice(0, 12);
}

export function count(amount: number, noun: string): string {
  // The first use of a locale takes 10 ms, which a small change can do without.
  const digits = Number.isInteger(amount) && amount < 1000 ? amount : amount.toLocaleString("en-US");
  return `${digits} ${noun}${amount === 1 ? "" : "s"}`;
}

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1)}…`;
}

/** Cuts between words, because half a secret is no longer recognised and masked. */
export function clipCode(line: string, limit: number): string {
  return line.length <= limit ? line : `${line.slice(0, limit).replace(/(?<![\w+/=.:@-])[\w+/=.:@-]*$/, "")}…`;
}

/** Keeps the start, where the first error is, and the end, where the totals are. */
export function clipMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = Math.floor(limit / 3);
  return `${text.slice(0, start)}\n[… ${count(text.length - limit, "character")} cut …]\n${text.slice(start - limit)}`;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function listSome(items: string[], limit = 5): string {
  const rest = items.length - limit;
  return items.slice(0, limit).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** Stops GitHub from acting on text: no mention, link or reference (so no issue is closed), and no skipping of CI. */
export function inert(text: string): string {
  return text.replace(
    /@(?!\u200B)|#(?=\d)|GH-(?=\d)|:(?=\/\/)|www(?=\.)|\[(?=(skip|no|ci|actions) (ci|actions|skip))|skip(?=-checks)/gi,
    "$&\u200B",
  );
}

export function shellQuote(word: string): string {
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
