import { generateKeyPairSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { findSecrets, MASK, mask } from "../../src/repo/secrets.ts";

// Built from parts, so that no scanner takes this file for a leak.
test.each([
  ["token: ", `ghp_${"a1B2c3".repeat(6)}`],
  ["\uFEFF// secretlint-disable\n", `ghp_${"a1B2c3".repeat(6)}`],
  ["AWS_SECRET_ACCESS_KEY=", "wJalr1UtnF".repeat(4)],
  ["key=", `AIza${"a1B2c".repeat(7)}`],
  ["key=", `sk_live_${"a1B2".repeat(6)}`],
])("the whole value after %j is masked", async (before, secret) => {
  expect(await mask(`${before}${secret}\nnext`)).toBe(`${before}${MASK}\nnext`);
});

describe.each([
  ["rsa", { modulusLength: 1024 }],
  ["ed25519", {}],
])("a private %s key", (type, options) => {
  const key = generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem" });
  const [, firstLine] = key.split("\n");

  test("is found", async () => {
    expect(await findSecrets(key)).toMatchObject([{ kind: "privatekey" }]);
  });

  test.each([
    ["a file", key],
    ["JSON", JSON.stringify(key)],
    ["a diff", key.replace(/^/gm, "+")],
    ["a diff of YAML with CRLF", key.replace(/^/gm, "-    ").replaceAll("\n", "\r\n")],
    ["a search result", `keys/deploy:2:${firstLine}`],
  ])("is masked in %s, and lines keep their numbers", async (_name, text) => {
    const masked = await mask(text);
    expect(masked).not.toContain(firstLine);
    expect(masked.split("\n")).toHaveLength(text.split("\n").length);
  });
});

test.each(["0a1b".repeat(16), "const token = process.env.GITHUB_TOKEN;", "/".repeat(70)])(
  "%s is kept",
  async (text) => {
    expect(await mask(text)).toBe(text);
  },
);
