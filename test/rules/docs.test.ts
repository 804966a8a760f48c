import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { catalog } from "../../src/rules/catalog.ts";

const PAGE = path.resolve(import.meta.dirname, "../../docs/rules.md");
const MARK = "<!-- Generated from src/rules/catalog.ts by: npx vitest run test/rules/docs --update -->\n";

function entry([id, { title, cwe, severity, certain, needs, help, remedy }]) {
  const facts = [
    severity,
    certain ? "near-certain" : "uncertain",
    cwe && `CWE-${cwe}`,
    needs && (needs === "strict" ? "on in the strict profile" : `on with \`rules.${needs}\``),
  ];
  return `\n### ${id}\n\n**${title}** (${facts.filter(Boolean).join("; ")})\n\n${help}\n\nRemedy: ${remedy}\n`;
}

test("the rule reference is current", async () => {
  const [manual] = readFileSync(PAGE, "utf8").split(MARK);
  await expect(manual + MARK + Object.entries(catalog).map(entry).join("")).toMatchFileSnapshot(PAGE);
});
