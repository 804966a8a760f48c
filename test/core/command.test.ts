import { expect, test } from "vitest";
import { namesId, parseCommand, parseDismissal } from "../../src/core/command.ts";

test.each([
  ["/pullproof retry", { name: "retry", argument: "" }],
  ["\r\n /Pullproof  Approve ABC123 thanks\r\nMore text", { name: "approve", argument: "abc123" }],
  ["> /pullproof retry", undefined],
  ["    /pullproof retry", undefined],
  ["`/pullproof retry`", undefined],
  ["```\n/pullproof retry\n```", undefined],
  ["Try this:\n/pullproof retry", undefined],
  ["/pullproof\nretry", undefined],
  ["/pullproof retrying", undefined],
  ["", undefined],
])("%j", (comment, command) => {
  expect(parseCommand(comment)).toEqual(command);
});

test.each([
  ["0123456789ab", true],
  ["0123456789abcdef", true],
  ["0123456", false],
  ["0123456789ac", false],
  ["", false],
])("the id %j names the commit: %s", (argument, expected) => {
  expect(namesId({ name: "approve", argument }, "0123456789abcdef")).toBe(expected);
});

test.each([
  ["/pullproof dismiss Refunds are Never split.", { reason: "Refunds are Never split." }],
  ["/pullproof dismiss `0123456789AB` by\r\ndesign", { finding: "0123456789ab", reason: "by design" }],
  ["/pullproof dismiss 0123456789ab", { finding: "0123456789ab", reason: "" }],
  ["/pullproof dismiss dead code", { reason: "dead code" }],
  ["> /pullproof dismiss quoted", undefined],
])("the dismissal %j", (comment, dismissal) => {
  expect(parseDismissal(comment)).toEqual(dismissal);
});
