import type { ChangedFile } from "./diff.ts";
import { isMigration, isProse, isTest } from "./paths.ts";

export type Trait = "security" | "database" | "concurrency" | "frontend";

const IN_CODE: Record<Trait, RegExp> = {
  security:
    /\b(child_process|subprocess|exec\.Command|ProcessBuilder|eval\(|execSync|os\.system|dangerouslySetInnerHTML|innerHTML|pickle\.|Marshal\.load|jwt|bcrypt|crypto\b|hashlib|csrf|cors\b|password|authoriz|authenticat|sanitiz|unsafe \{)/i,
  database:
    /\b(SELECT\b.+\bFROM|INSERT INTO|UPDATE \S+ SET|DELETE FROM|(ALTER|CREATE|DROP) (TABLE|INDEX))\b|\.\$?(transaction|rollback|queryRaw|executemany)\(|@Transactional/,
  concurrency:
    /\b(Mutex|RwLock|RWMutex|Semaphore|WaitGroup|synchronized|volatile|Atomic[A-Z]\w+|atomic\.|go func|chan\b|threading\.|Thread\.new|asyncio\.(gather|Lock|create_task)|Promise\.(all|race)|worker_threads|ExecutorService)/,
  frontend: /\b(useEffect|useState|className=|addEventListener|querySelector)/,
};

const FRONTEND_FILE = /\.(jsx|tsx|vue|svelte|html|css|scss|erb)$/;

/** What a file's changed lines deal with. It picks the reviewers' lenses, and bears on the risk. */
export function traitsOf({ path, hunks }: Pick<ChangedFile, "path" | "hunks">): Trait[] {
  if (isProse(path) || isTest(path)) return [];
  // A very long line is data, and would only slow the patterns down.
  const lines = hunks
    .flatMap((hunk) => hunk.lines)
    .filter(({ sign, text }) => sign !== " " && text.length < 500 && !isComment(text));
  const byPath: Partial<Record<Trait, boolean>> = {
    database: isMigration(path) || path.endsWith(".sql"),
    frontend: FRONTEND_FILE.test(path),
  };
  return (Object.keys(IN_CODE) as Trait[]).filter(
    (trait) => byPath[trait] || lines.some(({ text }) => IN_CODE[trait].test(text)),
  );
}

export function isComment(line: string): boolean {
  return /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|$))/.test(line);
}
