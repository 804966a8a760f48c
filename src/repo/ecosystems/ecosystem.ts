import type { Check } from "../../core/commands-config.ts";
import { messageOf, UserError } from "../../core/errors.ts";

/** One folder of the base. Names are relative to it. */
export interface Folder {
  dir: string;
  files: string[];
  has(name: string): boolean;
  /** Empty if there is no such file. */
  text(name: string): Promise<string>;
  /** The repository's workflows and this folder's Makefile, which show what the project really runs. */
  automation(): Promise<string>;
}

export interface Recipe {
  /** Gets the package manager itself. */
  tools?: string[];
  install: string[];
  /** The base has no dependencies, so only a change can call for `install`. */
  needsNothing?: boolean;
  /** Installs a change's dependencies and runs no code of theirs or its own. Absent where that cannot be had. */
  safe?: {
    /** Brings the lockfile into line with the manifests. */
    lock?: string;
    fetch: string;
    /** Runs the install scripts, with no network. */
    finish?: string;
  };
  /** Installs only what the code needs to run. One test can often do with that where the whole set-up fails. */
  runtimeInstall?: string;
  checks: { kind: Check["kind"]; command: string; dir?: string }[];
}

export interface Ecosystem {
  /** A folder with one of these files is a project. */
  markers: string[];
  /** Whether a project inside another is left out of the outer one's commands. */
  nests?: boolean;
  detect(folder: Folder): Promise<Recipe>;
  /**
   * The files that say what is installed, by pattern. Each lists the parts of its text that could make an installer
   * run code or call a new host. A change that adds such a part has no safe install.
   */
  manifests: Record<string, (text: string) => string[]>;
  /** Source files that the safe install reads and never runs. */
  sources?: string[];
  /** Set for every command. `~` is the sandbox's home. */
  env?: Record<string, string>;
  /** Set with the network off, so that a download fails at once. */
  offlineEnv?: Record<string, string>;
  registry: {
    /** Under the user's home. */
    files: string[];
    variables: RegExp;
  };
}

/** For a manifest that is itself a program. */
export const allOf = (text: string) => (text ? [text] : []);

export const matchesOf = (pattern: RegExp) => (text: string) => [...(text.match(pattern) ?? [])];

/** The checks whose command is not false. */
export function checksOf(...rows: [Check["kind"], string | false][]): Recipe["checks"] {
  return rows.flatMap(([kind, command]) => (command ? [{ kind, command }] : []));
}

export async function readManifest<T>(folder: Folder, name: string, parse: (text: string) => T): Promise<T> {
  const text = await folder.text(name);
  try {
    return parse(text);
  } catch (error) {
    const path = folder.dir === "." ? name : `${folder.dir}/${name}`;
    throw new UserError(`The base's ${path} cannot be read: ${messageOf(error)}`);
  }
}
