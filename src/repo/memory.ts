import { clip, oneLine, shortId } from "../core/text.ts";
import { gitList, type Repo } from "./git.ts";

const KINDS = ["Why", "Decision", "Rejected", "Tested", "Lesson"];

/** What commits that touched `paths` say about their reasons, newest first and bounded. Empty if they say nothing. */
export async function recall(repo: Repo, commit: string, paths: string[]): Promise<string> {
  if (paths.length === 0) return "";
  const trailer = `^(${KINDS.join("|")}): `;
  const args = ["log", "-z", "--no-show-signature", "--format=%H%n%B", "-E", `--grep=${trailer}`, "-10", commit, "--"];
  const commits = await gitList(repo, [...args, ...paths.map((path) => `:(literal)${path}`)]);
  const lines = commits.flatMap((text) =>
    text.split("\n").flatMap((line) => (new RegExp(trailer).test(line) ? `${shortId(text)} ${oneLine(line)}` : [])),
  );
  return clip(lines.join("\n"), 3000);
}
