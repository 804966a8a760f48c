/** A fault that the user can mend. Its message names the cause and the remedy, and is shown without a stack. */
export class UserError extends Error {}

/** A model is missing, failed or ran out of budget. The work is incomplete, which is not the same as wrong. */
export class ModelError extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A change's dependencies cannot be installed without running its code with the network on. */
export class SetupNeedsApproval extends UserError {}

/** For `catch`: gives an expected fault as a value, and throws any other. */
export function asUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}

/** For `catch`: makes any fault the user's to mend, as in "The file cannot be read: ENOENT…". */
export function explainAs(what: string): (cause: unknown) => never {
  return (cause) => {
    throw new UserError(`${what}: ${messageOf(cause)}`, { cause });
  };
}

/** For work that is awaited later. Its failure is met then, and does not end the process meanwhile. */
export function awaitedLater<Result>(work: Promise<Result>): Promise<Result> {
  work.catch(() => {});
  return work;
}
