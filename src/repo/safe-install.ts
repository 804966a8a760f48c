import { clip, listSome, oneLine } from "../core/text.ts";
import type { Repo } from "./git.ts";
import type { Installer, Project } from "./project.ts";
import { commitFiles } from "./tree.ts";

/** The installers whose manifests changed, by whether they can follow the change without running any of it. */
export async function sortInstallers(
  { repo, project }: { repo: Repo; project: Project },
  trusted: string,
  commit: string,
  changed: string[],
  relock: boolean,
) {
  const safe: Installer[] = [];
  const unsafe: { installer: Installer; reasons: string[] }[] = [];
  for (const installer of project.installers) {
    const owned = changed.filter(installer.owns);
    // In Go, a new import is enough to ask for a module.
    if (owned.length === 0 && !(relock && installer.safe && changed.some(installer.reads))) continue;
    const reasons = installer.safe
      ? (await Promise.all(owned.map((file) => newHazards(repo, installer, file, trusted, commit)))).flat()
      : [`the change edits ${listSome(owned)}, and this set-up cannot be run with install scripts off`];
    if (reasons.length === 0) safe.push(installer);
    else unsafe.push({ installer, reasons });
  }
  return { safe, unsafe };
}

async function newHazards(repo: Repo, { hazards }: Installer, file: string, trusted: string, commit: string) {
  const [before = "", after] = await Promise.all([trusted, commit].map((sha) => commitFiles(repo, sha).read(file)));
  if (after === undefined)
    return (await commitFiles(repo, commit).list()).includes(file) ? [`${file} cannot be read`] : [];
  try {
    const known = hazards(file, before);
    return hazards(file, after)
      .filter((part) => !known.includes(part))
      .map((part) => (part === after ? `the change edits ${file}` : `${file} gains ${clip(oneLine(part), 80)}`));
  } catch {
    return [`${file} cannot be parsed`];
  }
}
