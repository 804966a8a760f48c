export type Pattern = Pick<RegExp, "test">;

/** What a function must show for a rule to be worth running on it. It is made from what the rule looks for. */
export interface Cue {
  /** Each is in its own code. */
  holds?: Pattern[];
  /** Each is in its code, or in code that it reads a value from, as behind an alias. */
  reaches?: Pattern[];
}

/** Met everywhere. */
export const ANYWHERE: Cue[] = [{}];

/** Finds in code what patterns for a whole name would match. */
export function asWords(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source.replace(/[$^]/g, "\\b")).join("|"), "i");
}

/** For the paths that `names` would match. However one is put together, its first word and its last are in the code. */
export function wordsOf(patterns: string): RegExp[] {
  const paths = choicesIn(patterns)
    .flatMap(spelledOut)
    .map((path) => path.split(/[./^$]/).filter((word) => /\w/.test(word)));
  const anyAt = (position: number) => {
    const words = new Set(paths.map((path) => path.at(position)));
    return String.raw`\b(${[...words].join("|").replaceAll("*", "\\w*")})\b`;
  };
  return [...new Set([anyAt(0), anyAt(-1)])].map((source) => new RegExp(source));
}

/** One cue for each choice, so that the first word of one does not pair with the last of another. */
export const cuesFor = (patterns: string): Cue[] => choicesIn(patterns).map((choice) => ({ reaches: wordsOf(choice) }));

const choicesIn = (patterns: string) => patterns.trim().split(/\s+/);

function spelledOut(pattern: string): string[] {
  const [group, choices = "", optional] = /\(([^()]*)\)(\?)?/.exec(pattern) ?? [];
  if (!group) return [pattern];
  return [...choices.split("|"), ...(optional ? [""] : [])].flatMap((choice) =>
    spelledOut(pattern.replace(group, () => choice)),
  );
}
