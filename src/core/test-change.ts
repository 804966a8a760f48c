import type { ChangedFile } from "./diff.ts";

/** What a change does to the tests in one file. */
export interface TestChange {
  file: ChangedFile;
  /** New and changed. Empty for data, for helpers, and for a language that cannot be parsed. */
  tests: { name: string; isNew: boolean; asserts: boolean }[];
  /** Whether anything that was there is gone or may now act differently. Adding a whole test is no edit. */
  edited: boolean;
}
