import { posix } from "node:path";
import { matcher } from "../../core/paths.ts";
import type { Tree } from "../tree.ts";
import { ecosystems } from "./all.ts";
import type { Ecosystem, Folder, Recipe } from "./ecosystem.ts";

const MAX_DEPTH = 3;

/** Manifests in these are samples or other people's. */
const isAside = matcher([
  ".*/",
  "_*/",
  "{node_modules,vendor,third_party,third-party,testdata,fixture,fixtures,template,templates}",
  "{test,tests,e2e,example,examples,sample,samples,demo,demos,doc,docs,website,bench,benchmark,benchmarks,fuzz}",
]);

export interface Found {
  ecosystem: Ecosystem;
  dir: string;
  recipe: Recipe;
}

export const hasTests = ({ recipe }: Found) => recipe.checks.some(({ kind }) => kind === "test");
export const isWithin = (dir: string, path: string) => dir === "." || path.startsWith(`${dir}/`);

/** The projects among the base's files, each outer one before those that it holds. */
export async function detect(base: Tree): Promise<Found[]> {
  const files = await base.list();
  const open = await folderOpener(base, files);
  const found: Found[] = [];
  for (const ecosystem of ecosystems) {
    const marked = files.filter((file) => ecosystem.markers.includes(posix.basename(file))).map(posix.dirname);
    const dirs = [...new Set(marked)]
      .filter((dir) => dir === "." || (dir.split("/").length <= MAX_DEPTH && !isAside(dir)))
      .sort((a, b) => Number(b === ".") - Number(a === ".") || a.length - b.length);
    for (const [dir, own] of filesByProject(files, dirs, ecosystem)) {
      const covers = (outer: Found) => outer.ecosystem === ecosystem && hasTests(outer) && isWithin(outer.dir, dir);
      if (!ecosystem.nests && found.some(covers)) continue;
      found.push({ ecosystem, dir, recipe: await ecosystem.detect(open(dir, own)) });
    }
  }
  return found;
}

/** By paths relative to each of `dirs`. What belongs to a project further in counts only if they form a workspace. */
function filesByProject(files: string[], dirs: string[], { nests }: Ecosystem): Map<string, string[]> {
  const projects = new Map(dirs.map((dir): [string, string[]] => [dir, []]));
  for (const file of dirs.length > 0 ? files : []) {
    for (let dir = file; dir !== "."; ) {
      dir = posix.dirname(dir);
      projects.get(dir)?.push(dir === "." ? file : file.slice(dir.length + 1));
      if (nests && projects.has(dir)) break;
    }
  }
  return projects;
}

/** A monorepo can have hundreds of projects, so their manifests are read together, and the workflows once. */
async function folderOpener(base: Tree, all: string[]): Promise<(dir: string, files: string[]) => Folder> {
  const markers = new Set(ecosystems.flatMap(({ markers }) => markers));
  const manifests = await base.readMany(all.filter((file) => markers.has(posix.basename(file)) && !isAside(file)));
  let workflows: Promise<Map<string, string>> | undefined;
  return (dir, files) => {
    const names = new Set(files);
    const read = async (path: string) => manifests.get(path) ?? (await base.read(path)) ?? "";
    const text = async (name: string) => (names.has(name) ? read(posix.join(dir, name)) : "");
    async function automation() {
      workflows ??= base.readMany(all.filter((file) => file.startsWith(".github/workflows/")));
      return [...(await workflows).values(), await text("Makefile")].join("\n");
    }
    return { dir, files, has: (name) => names.has(name), text, automation };
  };
}
