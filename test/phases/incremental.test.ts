import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { report, verdict } from "../support/model.ts";
import { claim, fn, lookingUp, raising, startReview, states } from "./support.ts";

const BASE = {
  "a.js": fn("alpha", "return 1;") + fn("between", "return 0;") + fn("omega", "return 2;"),
  "b.js": fn("bravo", "return 3;"),
  "c.js": "export const limit = 1;\n",
};
const CHANGE = {
  "a.js": fn("alpha", "return value.x;") + fn("between", "return 0;") + fn("omega", "return 20;"),
  "b.js": fn("bravo", "return 30;"),
};
const FAULT = claim("a.js", "  return value.x;");

test("a rebase or a merge from the base costs no request, and findings move with their code", async () => {
  const { repo, review } = await startReview(BASE, CHANGE, { reviewer: raising(FAULT) });
  const first = await review();
  for (const [index, how] of ["rebase", "merge"].entries()) {
    repo.git("checkout", "main");
    repo.commit({ "a.js": `// Line ${index}\n${index === 0 ? "\n\n\n\n" : ""}${repo.read("a.js")}` });
    repo.git("checkout", "pr");
    repo.git(how, "main");
    const again = await review();
    expect([again.asked, again.exitCode, states(again)]).toEqual([[], 1, { "a.js": "reused", "b.js": "reused" }]);
    expect(again.findings).toMatchObject([{ id: first.findings[0].id, line: 10 + index, standing: "confirmed" }]);
  }
});

test("only the changed definition is read again, whatever the commit's dates, and other findings still count", async () => {
  const { repo, review } = await startReview(BASE, CHANGE, { reviewer: raising(FAULT) });
  await review();
  repo.write({ "a.js": CHANGE["a.js"].replace("20", "21") });
  repo.git("commit", "--all", "--amend", "--no-edit");
  const again = await review();
  const [{ prompt }, ...others] = again.asked.filter(({ role }) => role === "reviewer");
  expect([others, prompt.includes("return 21"), /value\.x|return 30/.test(prompt)]).toEqual([[], true, false]);
  expect([again.exitCode, states(again)]).toEqual([1, { "a.js": "reviewed", "b.js": "reused" }]);
  expect((await review("--fresh")).prompts).toContain("return 30");
});

test.each([
  ["what it read", lookingUp(["read", { path: "c.js" }]), { "c.js": "export const limit = 2;\n" }],
  ["what it searched for", lookingUp(["search", { pattern: "TIMEOUT" }]), { "d.txt": "TIMEOUT\n" }],
  ["a caller", () => report(), { "d.js": "bravo(null);\n" }],
  ["the instructions", () => report(), { "AGENTS.md": "Never return numbers.\n" }],
])("unchanged code is read again when the base changes %s", async (_name, reviewer, moved) => {
  const { repo, review } = await startReview(BASE, CHANGE, { reviewer });
  await review();
  expect((await review()).asked).toEqual([]);
  repo.git("checkout", "main");
  repo.commit(moved);
  repo.git("rebase", "main", "pr");
  expect(states(await review())["b.js"]).toBe("reviewed");
});

test("a second reading neither loses a blocker on unchanged code nor adds nits to it", async () => {
  const { repo, model, review } = await startReview(BASE, CHANGE, { reviewer: raising(FAULT) });
  await review();
  model.script.reviewer = raising(
    claim("a.js", "  return value.x;", { severity: "note", category: "docs", title: "Wording" }),
  );
  repo.git("checkout", "main");
  repo.commit({ "d.js": "alpha(null);\n" });
  repo.git("rebase", "main", "pr");
  for (const _ of ["read again", "reused"])
    expect((await review()).findings).toMatchObject([{ title: FAULT.title, blocking: true }]);
});

test("a blocker that is fixed in another file is judged again", async () => {
  const { repo, model, review } = await startReview(BASE, CHANGE, { reviewer: raising(FAULT) });
  await review();
  model.script.verifier = () => verdict("rejected");
  expect((await review()).exitCode).toBe(1);
  repo.commit({ "c.js": "export const limit = { x: 1 };\n" });
  expect(await review()).toMatchObject({ exitCode: 0, dropped: { rejected: 1 } });
});

test("a killed review keeps the readings that it paid for, and a deeper tier keeps the first reviewer's", async () => {
  const { repo, model, review } = await startReview(BASE, CHANGE, { reviewer: raising(FAULT) });
  const child = repo.pullproof(["review"], model.env);
  model.script.verifier = () => child.kill("SIGKILL") && child.then(() => verdict("rejected"));
  expect((await child).signal).toBe("SIGKILL");
  appendFileSync(repo.path(".git/pullproof/notes.jsonl"), '\n{"kind":"read');

  model.script.verifier = () => verdict("confirmed");
  const resumed = await review();
  expect([resumed.exitCode, resumed.asked.map(({ role }) => role)]).toEqual([1, ["verifier"]]);
  expect((await review("--tier", "high")).asked.map(({ role }) => role)).toEqual(["reviewer", "reviewer"]);
});

test.each([
  ["its callee is renamed", { "b.js": fn("renamed", "return 3;") }],
  ["its callee takes other arguments", { "b.js": fn("fetchAll", "return 3;").replace("value", "key, value") }],
  ["a file that was read with it leaves the change", { "limits.json": null }],
])("new code is read again when %s", async (_name, edit) => {
  const change = { "a.js": "fetchAll(limits.most);\n", "b.js": fn("fetchAll", "return 3;"), "limits.json": "{}\n" };
  const { repo, review } = await startReview({}, change);
  await review();
  repo.commit(edit);
  expect(states(await review())["a.js"]).toBe("reviewed");
});

test("findings on equal lines each keep their own when the code moves", async () => {
  const twice = "start();\nfree();\nmiddle();\nfree();\n";
  const top = "a();\nb();\nc();\nd();\n";
  const reviewer = () => report(claim("a.js", "free();", { line: 6 }), claim("a.js", "free();", { line: 8 }));
  const { repo, review } = await startReview({ "a.js": top }, { "a.js": top + twice }, { reviewer });
  await review();
  repo.git("checkout", "main");
  repo.commit({ "a.js": "\n".repeat(20) + top });
  repo.git("rebase", "main", "pr");
  expect((await review()).findings).toMatchObject([{ line: 26 }, { line: 28 }]);
});

test("a fault that is retold stays one finding, and its copy in new code is another", async () => {
  const body =
    "Callers that pass nothing here will crash, because this reads some member without checking whether there exists any value.";
  const { repo, model, review } = await startReview(BASE, CHANGE, { reviewer: raising({ ...FAULT, body }) });
  await review();
  model.script.reviewer = () =>
    report(claim("a.js", "value.x", { title: "Null", body: "Throws." }), { ...FAULT, path: "d.js", body });
  repo.git("checkout", "main");
  repo.commit({ "e.js": "alpha(null);\n" });
  repo.git("rebase", "main", "pr");
  repo.commit({ "d.js": fn("delta", "return value.x;") });
  for (const _ of ["read again", "reused"])
    expect((await review()).findings).toMatchObject([{ title: FAULT.title }, { path: "d.js" }]);
});

test("a rejection answers neither another claim about the line, nor for another verifier", async () => {
  const script = { reviewer: raising(FAULT), verifier: () => verdict("rejected") };
  const { repo, model, review } = await startReview(BASE, CHANGE, script);
  await review();
  model.script.verifier = () => verdict("confirmed");
  expect((await review("--model", "compatible/other")).exitCode).toBe(1);

  model.script.reviewer = raising({ ...FAULT, body: "A real fault." });
  repo.write({ ".git/lens.yml": "review: { lenses: [{ name: nulls, prompt: Find nulls. }] }" });
  expect((await review("--config", ".git/lens.yml")).exitCode).toBe(1);
});

test("a warning on an unchanged file is judged again when its cause is edited", async () => {
  const reviewer = () => report(claim("c.js", "export const limit = 1;", { severity: "warning" }));
  const { repo, model, review } = await startReview(BASE, CHANGE, { reviewer });
  expect((await review()).findings).toHaveLength(1);
  Object.assign(model.script, { reviewer: () => report(), verifier: () => verdict("rejected") });
  repo.commit({ "b.js": fn("bravo", "return 1;") });
  expect((await review()).findings).toEqual([]);
});
