import { constants, existsSync } from "node:fs";
import { access } from "node:fs/promises";
import path from "node:path";
import { explainAs, UserError } from "../core/errors.ts";

/** For an `--output` that overwrites nothing. Called first, since what goes there cannot be had again for free. */
export async function requireFreePath(file: string): Promise<void> {
  if (existsSync(file)) throw new UserError(`${file} exists already. Name another file with --output.`);
  // The slash refuses a file in the folder's place.
  await access(`${path.dirname(file)}/`, constants.W_OK).catch(
    explainAs("The file given to --output cannot be written"),
  );
}
