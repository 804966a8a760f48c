import { expect, test } from "vitest";
import { Budget } from "../../src/models/budget.ts";
import { call, turns } from "../support/model.ts";
import { finishModule, moduleFiles, modulesPlan } from "../support/modules.ts";
import { tempDir } from "../support/repo.ts";
import { writes } from "../support/till.ts";
import { building, startBuild } from "./building.ts";

const plan = modulesPlan(["ant"]);
const giving = (value) => building("ant", moduleFiles("ant", value));

test("a one-task plan takes one request, and its record maps each criterion to its tests", async () => {
  const account = { why: "Ants are needed.", walkthrough: "Start in src/ant.mjs.", lessons: ["Use .mjs here."] };
  const { build, model } = await startBuild(
    { builder: () => building("ant", {}, account) },
    { files: { "CHANGELOG.md": "# Changes\n" } },
  );
  expect(await build({ plan })).toMatchObject({
    stuck: null,
    spend: { requests: 1 },
    walkthrough: "Start in src/ant.mjs.",
    tests: [{ criterion: "C-ant", tests: [{ path: "test/ant.test.mjs", name: "ant gives its name" }] }],
    trailers: [
      { key: "Why", value: "Ants are needed." },
      { key: "Tested", value: "node --test passed" },
      { key: "Lesson", value: "Use .mjs here." },
    ],
  });
  expect(model.requests[0].prompt).toContain("note it in CHANGELOG.md");
});

test("a later build is told what earlier commits learned about its files", async () => {
  const { build, model } = await startBuild({ builder: () => building("ant", {}, { lessons: ["Use .mjs here."] }) });
  const { head } = await build({ plan });
  await build({ plan, base: head, head });
  expect(model.requests.map(({ prompt }) => prompt.includes("Use .mjs here."))).toEqual([false, true]);
});

test("the same failure twice stops the loop, though the lines moved and the builder claims success", async () => {
  const shifted = `\n\n${moduleFiles("ant")["test/ant.test.mjs"]}`;
  const claim = finishModule("ant", { summary: "All tests pass.\n\nTested: node --test passed" });
  const { build } = await startBuild({
    builder: turns(giving("bee"), [...writes({ "test/ant.test.mjs": shifted }), claim]),
  });
  const record = await build({ plan });
  expect(record.stuck).toMatch(/^The checks failed in the same way twice.*ant gives its name/s);
  expect(record.spend.requests).toBe(2);
  expect(record.show("test/ant.test.mjs")).toBe(shifted.trimEnd());
  expect(record.trailers.filter(({ key }) => key === "Tested")).toEqual([
    { key: "Tested", value: "node --test exited 1" },
  ]);
});

test.each([
  ["a new failure is progress", ["bee", "cat", "ant"], null],
  ["going back to an earlier failure is not", ["bee", "cat", "bee"], expect.stringContaining("same way twice")],
  ["new failures have a limit", ["bee", "cat", "dog", "eel"], expect.stringContaining("each of 4 tries")],
])("%s", async (_name, values, stuck) => {
  const { build } = await startBuild({ builder: turns(...values.map(giving)) });
  expect(await build({ plan })).toMatchObject({ stuck, spend: { requests: values.length } });
});

test("a check that passes on its retry is reported as flaky", async () => {
  const mark = `${tempDir()}/ran`;
  const config = `checks: test -e ${mark} || { touch ${mark}; false; } && node --test`;
  const record = await (await startBuild({ builder: () => building("ant") }, { config })).build({ plan });
  expect(record.log("%(trailers:key=Tested)")).toContain("passed only on a retry (flaky)");
  expect(record.stuck).toBe(null);
});

test.each([
  ["the model fails", { status: 400 }, /answered 400/],
  ["the budget ends", building("ant"), /budget/],
])("when %s, the edits so far are committed as unfinished", async (_name, second, cause) => {
  const spent = { prompt_tokens: 90_000, completion_tokens: 1 };
  const first = Object.assign(writes(moduleFiles("ant")), second.status ? {} : { usage: spent });
  const { build } = await startBuild({ builder: turns(first, second) });
  const record = await build({ plan }, { budget: new Budget({ usd: 1, tokens: 100_000 }) });
  expect(record.stuck).toMatch(cause);
  expect(record.log("%s")).toBe("Unfinished: Add the modules");
  expect(record.paths).toEqual(["src/ant.mjs", "test/ant.test.mjs"]);
});

test("a model that fails before any edit gives a failed record", async () => {
  const { build, repo } = await startBuild({ builder: () => ({ status: 400 }) });
  expect(await build({ plan })).toMatchObject({ status: "failed", head: repo.base, stuck: null });
});

test.each([
  ["no test", [], "You named no test for C-ant."],
  ["a missing file", [{ path: "test/no.test.mjs", name: "ant gives its name" }], "test/no.test.mjs has no test"],
  ["part of a name", [{ path: "test/ant.test.mjs", name: "ant gives its nam" }], "has no test"],
  ["an empty name", [{ path: "test/ant.test.mjs", name: " " }], "has no test"],
])("a builder that names %s is told once, and the record lists no test", async (_name, named, advice) => {
  const tests = named.map((each) => ({ criterion: "C-ant", ...each }));
  const { build, model } = await startBuild({ builder: () => building("ant", {}, { tests }) });
  expect(await build({ plan })).toMatchObject({ stuck: null, tests: [{ criterion: "C-ant", tests: [] }] });
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].last).toContain(advice);
});

test("a builder whose test passes on the base is told so before it finishes, with its edits in place", async () => {
  const idle = { "test/ant.test.mjs": moduleFiles("old")["test/old.test.mjs"].replace("old gives", "ant gives") };
  const mend = [...writes({ "test/ant.test.mjs": moduleFiles("ant")["test/ant.test.mjs"] }), finishModule("ant")];
  const { build, model } = await startBuild({ builder: turns(building("ant", idle), mend) });
  const record = await build({ plan });
  expect(model.requests[1].last).toContain("pass on the base too");
  expect(record).toMatchObject({ stuck: null, paths: ["src/ant.mjs", "test/ant.test.mjs"], spend: { requests: 2 } });
  expect(record.show("test/ant.test.mjs")).toContain("ant()");
});

test("a change to the docs alone needs no test", async () => {
  const reply = [...writes({ "README.md": "Ants.\n" }), finishModule("ant", { tests: [] })];
  const { build } = await startBuild({ builder: () => reply });
  expect(await build({ plan })).toMatchObject({ paths: ["README.md"], spend: { requests: 1 } });
});

test.each([
  ["in its notes", () => call("notes", { notes: "Part 1 holds the ants." }), "Part 1 holds the ants."],
  ["as a list of calls if that model fails", () => ({ status: 400 }), 'read with {"path":"part1.txt"}'],
])("a long conversation is summed up by the light model, %s", async (_name, light, expected) => {
  const part = (number) => [`part${number}.txt`, `Line of part number ${number} goes here.\n`.repeat(280)];
  const files = Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map(part));
  const config = "checks: node --test\nmodels:\n  details:\n    compatible/scripted: { contextTokens: 16000 }";
  const replies = [...Object.keys(files).map((path) => call("read", { path })), building("ant")];
  const { build, model } = await startBuild({ builder: () => replies.shift(), light }, { files, config });

  expect(await build({ plan })).toMatchObject({ stuck: null, paths: ["src/ant.mjs", "test/ant.test.mjs"] });
  const sent = model.asked("builder").map(({ body }) => body.messages);
  const rewritten = sent.filter((messages, index) => index > 0 && messages.length < sent[index - 1].length);
  expect(rewritten[0][2].content).toContain(expected);
  expect(rewritten.length).toBeLessThan(3);
  // What a provider caches is the start, so that must never change.
  expect(new Set(sent.map((messages) => JSON.stringify(messages.slice(0, 2)))).size).toBe(1);
  expect(JSON.stringify(sent.at(-1))).toContain("part number 8");
});

test("a builder whose edit failed is told so before anything is committed", async () => {
  const edit = (old) => call("edit", { path: "list.txt", old, new: "ant" });
  const builder = turns([edit("absent"), ...building("ant")], [edit("old"), finishModule("ant")]);
  const { build, model } = await startBuild({ builder });
  expect((await build({ plan })).show("list.txt")).toBe("ant");
  expect(model.requests[1].last).toContain("finish did not run");
});
