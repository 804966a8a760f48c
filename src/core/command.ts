const names = ["approve", "merge", "review", "retry", "cancel"] as const;

export interface Command {
  name: (typeof names)[number];
  argument: string;
}

/** Only a comment's first line can be a command, so text that quotes or explains one starts nothing. */
export function parseCommand(comment: string): Command | undefined {
  const [firstLine = ""] = comment.replace(/^\s*\n/, "").split("\n", 1);
  if (/^( {4}|\t)/.test(firstLine)) return undefined;
  const [prefix, word, argument = ""] = firstLine.trim().toLowerCase().split(/\s+/);
  const name = names.find((known) => known === word);
  return prefix === "/pullproof" && name ? { name, argument } : undefined;
}

/** Whether a command names this commit or plan, by its short id or a longer one. */
export function namesId({ argument }: Command, id: string): boolean {
  return argument.length >= 12 && id.startsWith(argument);
}
