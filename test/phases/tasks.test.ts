import { expect, test, vi } from "vitest";
import { call } from "../support/model.ts";
import { finishModule, moduleFiles, modulesPlan, taskOf } from "../support/modules.ts";
import { tempDir } from "../support/repo.ts";
import { writes } from "../support/till.ts";
import { building, startBuild } from "./building.ts";

const PAIR = { plan: modulesPlan(["ant", "bee"]) };
const until = (holds) => vi.waitUntil(holds, { timeout: 120_000 });

test("five tasks run at once and a sixth waits, and they merge in the plan's order", async () => {
  const names = ["ant", "bee", "cat", "dog", "eel", "fox"];
  const started = [];
  let atOnce = 0;
  const { build, model } = await startBuild(
    {
      async builder(request) {
        const name = taskOf(request);
        // The first task ends last.
        await until(() => model.requests.length >= (name === "ant" ? 6 : 5));
        atOnce ||= started.length;
        return building(name);
      },
    },
    { files: { "CHANGELOG.md": "" } },
  );
  const record = await build(
    { plan: modulesPlan(names) },
    { log: (line) => line.startsWith("build: Add") && started.push(line) },
  );
  expect(record).toMatchObject({ stuck: null, spend: { requests: 6 } });
  expect(atOnce).toBe(5);
  expect(record.log("%s").split("\n")).toEqual(names.map((name) => `Add ${name}`));
  expect(record.tests.map(({ tests }) => tests.length)).toEqual([1, 1, 1, 1, 1, 1]);
  const tested = record.log("%(trailers:key=Tested,valueonly,separator=;)").split("\n");
  expect(tested.map((line) => line.includes("before the tasks were merged"))).toEqual([0, 1, 1, 1, 1, 0].map(Boolean));
  expect(model.requests.filter(({ prompt }) => prompt.includes("note it in CHANGELOG.md")).map(taskOf)).toEqual([
    "fox",
  ]);
});

test("a task starts from the work of those that it follows, wherever the plan lists it", async () => {
  const append = call("edit", { path: "src/bee.mjs", old: "export", new: "// Used by ant.\nexport" });
  const { build } = await startBuild({
    builder: (request) => (taskOf(request) === "ant" ? [append, ...building("ant")] : building("bee")),
  });
  const record = await build({ plan: modulesPlan(["ant", "bee"], { ant: ["bee"] }) });
  expect(record.log("%s")).toBe("Add bee\nAdd ant");
  expect(record.show("src/bee.mjs")).toContain("Used by ant.");
});

test("with no sandbox to keep them apart, the tasks' checks take turns", async () => {
  const lock = `${tempDir()}/lock`;
  const config = `checks: [{ command: "mkdir ${lock} && sleep 0.3 && rmdir ${lock}", kind: other }]`;
  const { build } = await startBuild({ builder: (request) => building(taskOf(request)) }, { config });
  const { rounds } = await build(PAIR);
  expect(rounds.flat().map(({ exitCode }) => exitCode)).toEqual([0, 0, 0]);
});

/** Both tasks write `file`, and `resolver` answers for the conflict. */
const clashing = (resolver, file = "list.txt", text = (name) => `old\n${name}\n`) => ({
  builder: (request) =>
    taskOf(request) ? building(taskOf(request), { [file]: text(taskOf(request)) }) : resolver(request),
});

test("a conflict is resolved, and the result is checked again", async () => {
  const { build, model } = await startBuild(
    clashing(({ turn }) => [
      ...writes({ "list.txt": "old\nant\nbee\n", ...moduleFiles("ant", turn === 0 ? "broken" : "ant") }),
      finishModule("bee"),
    ]),
  );
  const record = await build(PAIR);
  expect(model.requests.at(-1).prompt).toMatch(/<{7}.*ant.*bee.*>{7}/s);
  expect(model.requests.at(-1).last).toContain("The checks failed");
  expect([record.stuck, record.show("list.txt"), record.log("%s")]).toEqual([
    null,
    "old\nant\nbee",
    "Add ant\nAdd bee",
  ]);
});

test.each([
  ["whose markers are left in", clashing(() => finishModule("bee"))],
  ["on which the model fails", clashing(() => ({ status: 400 }))],
  [
    "in a binary file",
    clashing(
      () => finishModule("bee"),
      "logo.bin",
      (name) => `\0${name}`,
    ),
  ],
])("a conflict %s goes to a person, with the task's work as a patch that applies", async (_name, script) => {
  const { build, repo } = await startBuild(script);
  const record = await build(PAIR);
  const [, patch] = /git apply --3way (\S+)"/.exec(record.stuck);
  expect(record.log("%s")).toBe("Add ant\nUnmerged: Add bee");
  expect(record.tests.map(({ tests }) => tests.length)).toEqual([1, 0]);

  repo.write({ [patch]: `${record.show(patch)}\n` });
  repo.git("apply", patch);
  expect(repo.read("src/bee.mjs")).toBe(moduleFiles("bee")["src/bee.mjs"]);
  expect(repo.read(record.paths.includes("logo.bin") ? "logo.bin" : "list.txt")).toContain("bee");
});

test("tasks that pass alone and fail together are repaired", async () => {
  const config = "checks: node --test && ! test -e src/ant.mjs -a -e src/bee.mjs -a ! -e peace.txt";
  const peace = [...writes({ "peace.txt": "" }), call("finish", { subject: "Make peace", summary: "" })];
  const { build } = await startBuild(
    { builder: (request) => (taskOf(request) ? building(taskOf(request)) : peace) },
    { config },
  );
  const record = await build(PAIR);
  expect([record.stuck, record.log("%s")]).toEqual([null, "Add ant\nAdd bee\nMake peace"]);
});

test("a stuck task is committed last, holds back only those that follow it, and is not kept for a resume", async () => {
  let gives = "wrong";
  const { build, model } = await startBuild({
    builder: (request) => building(taskOf(request), taskOf(request) === "ant" ? moduleFiles("ant", gives) : {}),
  });
  const kept = new Map();
  const progress = { load: async (key) => kept.get(key), save: async (key, text) => kept.set(key, text) };
  const plan = modulesPlan(["ant", "bee", "cat", "dog"], { cat: ["ant"], dog: ["bee"] });

  const first = await build({ plan }, { progress });
  expect(first.log("%s")).toBe("Add bee\nAdd dog\nAdd ant");
  expect(first.stuck).toMatch(/Task ant: The checks failed in the same way twice.*Task cat was not started/s);

  gives = "ant";
  model.requests.length = 0;
  const second = await build({ plan }, { progress });
  expect([second.stuck, second.log("%s")]).toEqual([null, "Add ant\nAdd bee\nAdd cat\nAdd dog"]);
  expect(model.requests.map(taskOf)).not.toContain("bee");

  model.requests.length = 0;
  const { head, stuck: unfinished, builtTasks } = first;
  const onward = await build({ plan, head, unfinished, builtTasks });
  expect([onward.stuck, onward.builtTasks]).toEqual([null, ["bee", "dog", "ant", "cat"]]);
  expect([...new Set(model.requests.map(taskOf))]).toEqual(["ant", "cat"]);
});

test("a resumed build pays for no finished task, and passes over what is damaged", async () => {
  const { build } = await startBuild({ builder: (request) => building(taskOf(request)) });
  const kept = new Map();
  const progress = { load: async (key) => kept.get(key), save: async (key, text) => kept.set(key, text) };
  const plan = modulesPlan(["ant", "bee", "cat"], { cat: ["ant", "bee"] });
  const first = await build({ plan }, { progress });
  const second = await build({ plan }, { progress });
  expect([second.spend.requests, second.log("%T %B")]).toEqual([0, first.log("%T %B")]);

  const [[cut, text], [pruned]] = kept;
  kept.set(cut, text.slice(0, 50)).set(pruned, JSON.stringify({ ...JSON.parse(text), tree: "1".repeat(40) }));
  expect(await build({ plan }, { progress })).toMatchObject({ spend: { requests: 2 }, paths: first.paths });
});
