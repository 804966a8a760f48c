import { context } from "@actions/github";
import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { shaSchema } from "../core/record.ts";

const side = z.object({ sha: shaSchema, ref: z.string(), repo: z.object({ id: z.int() }).nullable() });

const eventSchema = z.object({
  repository: z.object({ default_branch: z.string(), clone_url: z.string() }),
  pull_request: z.object({
    number: z.int(),
    title: z.string(),
    body: z.string().nullish(),
    draft: z.boolean().optional(),
    user: z.object({ login: z.string(), type: z.string().optional() }),
    labels: z.array(z.object({ name: z.string() })),
    head: side,
    base: side,
  }),
});

export type PullEvent = z.infer<typeof eventSchema>;

/** The payload spares the one-step review several requests. */
export function readPullEvent(): PullEvent {
  const { data } = eventSchema.safeParse(context.payload);
  if (data) return data;
  throw new UserError('The one-step review needs a pull request. Give its workflow the trigger "pull_request".');
}
