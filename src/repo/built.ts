import { fileURLToPath } from "node:url";

/** The path of a file that the package ships. This file and its bundled chunk both lie two folders below its root. */
export function packagedFile(name: string): string {
  return fileURLToPath(new URL(`../../${name}`, import.meta.url));
}

export const builtFile = (name: string) => packagedFile(`dist/${name}`);
