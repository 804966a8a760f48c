import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/till.ts";

const read = (name) => readFileSync(path.join(ROOT, name), "utf8");
const readme = read("README.md");

test("its workflow is the template that the stories run", () => {
  expect(/```yaml\n(.*?)```/s.exec(readme)[1]).toBe(read("templates/pullproof-review.yml"));
});

test("it links to every page of the docs", () => {
  const links = [...readme.matchAll(/\]\((?!https:)([^)#]+)/g)].map(([, target]) => target);
  const pages = readdirSync(path.join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
  expect(pages.filter((name) => !links.includes(`docs/${name}`))).toEqual([]);
});
