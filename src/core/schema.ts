import { z } from "zod";

export const text = z.string().trim().min(1);
export const list = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(text));
export const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => value ?? {}, z.strictObject(shape));
