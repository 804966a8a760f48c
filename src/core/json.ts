import { z } from "zod";
import { messageOf, UserError } from "./errors.ts";

/** The newest `format` that this version reads. Every stored file still has its first. */
const KNOWN_FORMAT = 1;

const stampSchema = z.object({ format: z.int() });

/** Undefined if the text is missing, is no JSON or does not fit. */
export function parseJson<Value>(schema: z.ZodType<Value>, text = ""): Value | undefined {
  try {
    return schema.parse(JSON.parse(text.trimStart()));
  } catch {
    return undefined;
  }
}

export function newerFormatIn(value: unknown): string | undefined {
  const { format = 0 } = stampSchema.safeParse(value).data ?? {};
  return format > KNOWN_FORMAT ? `has format ${format}, which takes a newer Pullproof. Upgrade this one.` : undefined;
}

export function refuseNewer(name: string, text: string | undefined): void {
  const fault = newerFormatIn(parseJson(stampSchema, text));
  if (fault) throw new UserError(`${name} ${fault}`);
}

/** `remedy` is for a damaged file alone, since it would destroy a newer one that is sound. */
export function parseStored<Value>(schema: z.ZodType<Value>, text: string, name: string, remedy: string): Value {
  try {
    return schema.parse(JSON.parse(text.trimStart()));
  } catch (cause) {
    refuseNewer(name, text);
    const [issue] = cause instanceof z.ZodError ? cause.issues : [];
    const why = issue ? `${issue.path.join(".")}: ${issue.message}` : messageOf(cause);
    throw new UserError(`${name} is damaged (${why}). ${remedy}`, { cause });
  }
}
