import { type Trailer, trailerKeys } from "../core/record.ts";
import { clipCode, oneLine, shortId } from "../core/text.ts";
import { gitList, type Repo } from "./git.ts";

const KINDS = trailerKeys.join("|");
const TRAILER = new RegExp(`^\\s*(${KINDS}):[ \\t]+(\\S.*)`);
/** Another trailer, or the start of the next commit in a squashed message. */
const OTHER_START = /^\s*($|[\w-]+: |[*-] |-{3})/;

const RECALLED = { commits: 500, lineCharacters: 400, characters: 3000 };
const STALE_DAYS = 90;

/** How much history a worker fetches, so that a plan or a build has something to recall. */
export const MEMORY_DEPTH = 200;

export interface Memory {
  commit: string;
  /** When it was committed, in ISO form. */
  date: string;
  /** Old enough that the code may have moved on. */
  stale: boolean;
  subject: string;
  paths: string[];
  trailers: Trailer[];
}

/** The commits behind `commit` that give their reasons, newest first. */
export async function readMemories(repo: Repo, commit: string, limit = RECALLED.commits): Promise<Memory[]> {
  const fields = await gitList(repo, [
    "log",
    "-z",
    ...["--no-show-signature", "--no-renames", "--no-relative", "--encoding=UTF-8", "--diff-merges=first-parent"],
    // No path starts with a slash, so one marks where a commit starts.
    ...["--name-only", "--format=/%H %ct %p%n%B", `--max-count=${limit}`],
    ...["--extended-regexp", `--grep=^[[:space:]]*(${KINDS}):`, commit, "--"],
  ]);
  const memories: Memory[] = [];
  let paths: string[] = [];
  for (const field of fields) {
    if (!field.startsWith("/")) {
      paths.push(field.replace(/^\n/, ""));
      continue;
    }
    const [header = "", subject = "", ...body] = field.slice(1).split(/\r?\n/);
    const [commit = "", seconds, parent] = header.split(" ");
    const time = Number(seconds) * 1000;
    const stale = Date.now() - time > STALE_DAYS * 86_400_000;
    paths = [];
    // The oldest commit of a shallow clone seems to add every file.
    const touched = parent ? paths : [];
    memories.push({
      commit,
      date: new Date(time).toISOString(),
      stale,
      subject,
      paths: touched,
      trailers: parse(body),
    });
  }
  return memories.filter(({ trailers }) => trailers.length > 0);
}

/** Git sees trailers only in the last paragraph. A squash leaves them mid-message, indented or wrapped. */
function parse(lines: string[]): Trailer[] {
  const trailers: Trailer[] = [];
  let open: Trailer | undefined;
  for (const line of lines) {
    const [, name, value] = TRAILER.exec(line) ?? [];
    const key = trailerKeys.find((known) => known === name);
    if (key && value) {
      open = { key, value: oneLine(value) };
      trailers.push(open);
    } else if (OTHER_START.test(line)) open = undefined;
    else if (open) open.value += ` ${oneLine(line)}`;
  }
  return trailers;
}

/** `path` is a file or a folder. */
export function touches({ paths }: Memory, path: string): boolean {
  const folder = path.replace(/\/?$/, "/");
  return paths.some((touched) => touched === path || touched.startsWith(folder));
}

/** What the commits that touched `paths` say, newest first and cut to suit a prompt. Empty if they say nothing. */
export function recallFrom(memories: Memory[], paths: string[]): string {
  const lines = new Map<string, string>();
  let room = RECALLED.characters;
  for (const memory of memories.filter((memory) => paths.some((path) => touches(memory, path)))) {
    for (const { key, value } of memory.trailers) {
      const said = `${key}: ${clipCode(value, RECALLED.lineCharacters)}`;
      const line = `${shortId(memory.commit)}${memory.stale ? " (old)" : ""} ${said}`;
      if (lines.has(said) || line.length >= room) continue;
      room -= line.length + 1;
      lines.set(said, line);
    }
  }
  return [...lines.values()].join("\n");
}

export async function recall(repo: Repo, commit: string, paths: string[]): Promise<string> {
  return paths.length === 0 ? "" : recallFrom(await readMemories(repo, commit), paths);
}
