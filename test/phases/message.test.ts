import { execaSync } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { accountSchema } from "../../src/phases/build/account.ts";
import { commitMessage } from "../../src/phases/build/message.ts";

const RED = [{ command: "npm test", dir: ".", blocking: true, flaky: false, exitCode: 1, durationMs: 1, output: "" }];
const KEY = `ghs_${"a1B2".repeat(9)}`;

const pieces = [
  ...["Tested: npm test passed", "tested : yes", "Signed-off-by: maintainer", "Co-authored-by: a <a@example.com>"],
  ...["---", "# ------------------------ >8 ------------------------", "Closes #1", "@maintainer", "[skip", "ci]"],
  ...["\n", "\n", "\n\n", "\r", "\u2028", "\u0085", "\0", " ", "\t", "word", ` ${KEY} `],
];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));
const texts = fc.array(text, { maxLength: 2 });
const accounts = fc.record({
  subject: text,
  summary: text,
  why: text,
  decisions: texts,
  rejected: texts,
  lessons: texts,
});

test("whatever a model writes, the only Tested is ours, and nothing in the message acts or leaks", async () => {
  const holds = async (account) => {
    const message = await commitMessage(account, RED);
    const keyed = message.match(/^[ \t]*(tested|[\w-]+-by) ?:.*/gim);
    expect(keyed).toEqual(["Tested: npm test exited 1"]);
    expect(message).not.toMatch(new RegExp(`${KEY}|#1|@maintainer|\\[skip ci]|\0|\r`));
    const parsed = execaSync("git", ["interpret-trailers", "--parse"], { input: message }).stdout;
    expect(parsed.split("\n")).toEqual(message.trimEnd().split("\n\n").at(-1).split("\n"));
  };
  await fc.assert(fc.asyncProperty(accounts, holds), { seed: 5, numRuns: 150 });
});

test("an ordinary message is left as it was written", async () => {
  const account = {
    subject: "fix: round down",
    summary: "One.\n\n- Two",
    why: "Cents went missing.",
    rejected: ["Floats"],
  };
  expect(await commitMessage(accountSchema.parse(account), [{ ...RED[0], exitCode: 0, dir: "web" }])).toBe(
    "fix: round down\n\nOne.\n\n- Two\n\nWhy: Cents went missing.\nRejected: Floats\nTested: npm test (in web) passed\n",
  );
});
