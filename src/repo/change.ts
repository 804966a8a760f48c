import type { ChangedFile, Hunk } from "../core/diff.ts";
import { UserError } from "../core/errors.ts";
import { type Repo, tryGit } from "./git.ts";
import { commitFiles } from "./tree.ts";

const MAX_DIFF_BYTES = 50_000_000;
const BINARIES_AT_ONCE = 32;
const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** What changed from `base` to `head`, read from git's objects. */
export async function readChange(repo: Repo, base: string, head: string): Promise<ChangedFile[]> {
  const files = await diff(repo, [base, head]);
  // A `-diff` attribute, which the change itself can set, makes git call any file binary.
  const binary = files.filter(({ opaque }) => opaque === "binary");
  const [deleted, kept] = [true, false].map((is) => binary.filter(({ status }) => (status === "deleted") === is));
  const readable = [...(await onlyText(repo, base, deleted)), ...(await onlyText(repo, head, kept))];
  const hidden = readable.flatMap(({ path, oldPath }) => [path, oldPath]);
  if (hidden.length === 0) return files;
  const shown = await diff(repo, ["--text", base, head, "--", ...hidden.map((path) => `:(literal)${path}`)]);
  const byPath = new Map(shown.map((file) => [file.path, file]));
  return files.map((file) => byPath.get(file.path) ?? file);
}

async function onlyText(repo: Repo, commit: string, files: ChangedFile[] = []): Promise<ChangedFile[]> {
  const found: ChangedFile[] = [];
  for (let start = 0; start < files.length; start += BINARIES_AT_ONCE) {
    const batch = files.slice(start, start + BINARIES_AT_ONCE);
    const texts = await commitFiles(repo, commit).readMany(batch.map(({ path }) => path));
    found.push(...batch.filter(({ path }) => texts.has(path)));
  }
  return found;
}

async function diff(repo: Repo, args: string[]): Promise<ChangedFile[]> {
  // Plumbing ignores most of the user's diff settings, and the raw list gives names with no quoting.
  const command = ["diff-tree", "-r", "-M", "-z", "--raw", "--patch", "--ignore-submodules=none"];
  const result = await tryGit(repo, [...command, ...args], { maxBuffer: MAX_DIFF_BYTES });
  if (result.isMaxBuffer) throw new UserError(`The diff is over ${MAX_DIFF_BYTES / 1e6} MB. Split the change.`);
  if (result.failed) throw new UserError(`git diff-tree failed: ${result.stderr.trim()}`);
  const listEnd = result.stdout.indexOf("\0\0");
  if (listEnd < 0) return [];

  const fields = result.stdout.slice(0, listEnd).split("\0").values();
  const patches = `\n${result.stdout.slice(listEnd + 2)}`.split("\ndiff --git ").slice(1).values();
  const next = (items: Iterator<string, undefined>) => items.next().value ?? "";
  const files: ChangedFile[] = [];
  for (const entry of fields) {
    const [oldMode, mode, , , [letter = ""] = ""] = entry.slice(1).split(" ");
    const oldPath = next(fields);
    const path = letter === "R" ? next(fields) : oldPath;
    // A file that became a link, or the reverse, is printed as a removal and an addition.
    const parts = letter === "T" ? [next(patches), next(patches)] : [next(patches)];
    const status = STATUSES[letter] ?? "modified";
    const isBinary = parts.some((part) => /\nBinary files .* differ\n?$/s.test(part));
    // A file that took a submodule's place, or gave up its own to one, has lines to read.
    const opaque = letter !== "T" && [oldMode, mode].includes("160000") ? "submodule" : isBinary ? "binary" : undefined;
    const modeChange = oldMode !== mode && letter !== "A" && letter !== "D" ? `${oldMode} to ${mode}` : undefined;
    files.push({ path, oldPath, status, opaque, modeChange, hunks: opaque ? [] : parts.flatMap(parseHunks) });
  }
  return files;
}

function parseHunks(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  let line = 0;
  for (const row of patch.split("\n")) {
    const sign = row[0];
    const header = sign === "@" && /^@@ -\S+ \+(\d+)\S* @@/.exec(row);
    if (header) {
      line = Math.max(1, Number(header[1]));
      hunks.push({ lines: [] });
    } else if (sign === "+" || sign === "-" || sign === " ") {
      hunks.at(-1)?.lines.push({ sign, text: row.slice(1).replace(/\r$/, ""), line: sign === "-" ? line : line++ });
    }
  }
  return hunks;
}
