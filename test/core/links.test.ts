import { expect, test } from "vitest";
import { linkedIssue } from "../../src/core/links.ts";

test.each([
  ["Fixes #7", 7],
  ["This closes: Acme/Widgets#7.", 7],
  ["Resolved https://github.com/acme/widgets/issues/7", 7],
  ["Fixes other/repo#3, and fixes #7", 7],
  ["See #7; prefixes #8", undefined],
  ["<!-- Write: Fixes #123 --> `closes #4`", undefined],
])("%j", (body, issue) => {
  expect(linkedIssue(body, "acme/widgets")).toBe(issue);
});
