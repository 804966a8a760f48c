import { messageOf, UserError } from "../../core/errors.ts";
import { isRefusal } from "../../github/hub.ts";

export interface Result {
  state: "pass" | "warn" | "fail" | "unchecked";
  text: string;
  remedy?: string;
}

export const RESTORE = '"pullproof init --dry-run" prints the file as it should be.';

export const pass = (text: string): Result => ({ state: "pass", text });
export const warn = (text: string, remedy: string): Result => ({ state: "warn", text, remedy });
export const fail = (text: string, remedy: string): Result => ({ state: "fail", text, remedy });
export const unchecked = (text: string, remedy?: string): Result => ({ state: "unchecked", text, remedy });

/** The faults whose condition holds. */
export const among = (...results: (Result | false | undefined)[]) => results.flatMap((result) => result || []);

export const orPass = (faults: Result[], text: string) => (faults.length > 0 ? faults : [pass(text)]);

/** Less the link to GitHub's manual. */
export const causeOf = (error: unknown) => messageOf(error).replace(/\.?( - https:\S+)?$/, "");

/** What cannot be read is reported, and stops no other check. */
export function attempt(what: string, remedy: string, check: () => Promise<Result[]>): Promise<Result[]> {
  return check().catch((error) => {
    if (!isRefusal(error) && !(error instanceof UserError)) throw error;
    return [unchecked(`${what} (${causeOf(error)}).`, remedy)];
  });
}
