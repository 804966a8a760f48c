import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { moduleFiles } from "../support/modules.ts";
import { writes } from "../support/till.ts";
import { building, startBuild } from "./building.ts";

const done = call("finish", { subject: "Follow up", summary: "Done." });

test("requests and red CI reach the builder, with the log trimmed and the named file shown", async () => {
  const { build, model } = await startBuild({ builder: () => building("ant") });
  const output = `${"PASS another test\n".repeat(2000)}TypeError: ant is not a function`;
  const record = await build({
    requests: [{ by: "maintainer", path: "list.txt", line: 1, text: "Add ant." }],
    failures: [{ command: "unit", dir: ".", blocking: true, flaky: false, exitCode: 1, durationMs: 0, output }],
  });
  expect(record.log("%s")).toBe("Add ant");
  const [{ prompt }] = model.requests;
  expect(prompt).toMatch(/=== list.txt\nold.*unit exited 1:\nTypeError.*maintainer, on list.txt:1: Add ant\./s);
});

async function diverged(builder, ours, theirs, inputs = {}) {
  const started = await startBuild({ builder });
  const mergeWith = started.repo.commit(theirs);
  started.repo.git("checkout", "--detach", started.repo.base);
  const head = started.repo.commit(ours);
  return { record: await started.build({ head, mergeWith, ...inputs }), head, mergeWith };
}

test("a clean merge needs no model, and the base's own changes are not held for approval", async () => {
  const { record, head, mergeWith } = await diverged(undefined, moduleFiles("ant"), { ".npmrc": "fund=false\n" });
  expect(record).toMatchObject({ status: "complete", stuck: null, spend: { requests: 0 }, paths: [], heldDiff: "" });
  expect([record.log("%P"), record.show(".npmrc")]).toEqual([`${head} ${mergeWith}`, "fund=false"]);
});

test("the base is merged before anything is repaired", async () => {
  const builder = () => [call("edit", { path: "list.txt", old: "bee", new: "bees" }), done];
  const requests = [{ by: "maintainer", text: "Make it plural." }];
  const { record, mergeWith } = await diverged(builder, moduleFiles("ant"), { "list.txt": "bee\n" }, { requests });
  expect(record.log("%s")).toBe(`Merge the base at ${mergeWith.slice(0, 12)}\nFollow up`);
  expect([record.show("list.txt"), record.paths]).toEqual(["bees", ["list.txt"]]);
});

test("a conflict with the base is resolved, and whatever else the builder touched is declared", async () => {
  const reply = [...writes({ "list.txt": "ant\nbee\n", ".npmrc": "fund=true\n" }), done];
  const { record, head, mergeWith } = await diverged(() => reply, { "list.txt": "ant\n" }, { "list.txt": "bee\n" });
  expect(record).toMatchObject({ stuck: null, paths: [".npmrc", "list.txt"] });
  expect(record.heldDiff).toContain("+fund=true");
  expect(record.log("%P %(trailers:key=Tested)")).toBe(`${head} ${mergeWith} Tested: node --test passed\n`);
});

test.each([
  ["left with its markers", { "list.txt": "bee\n" }, "Conflict markers were left"],
  ["over a deleted file", { "list.txt": null }, "Only a person can settle list.txt"],
])("a conflict with the base that is %s is not committed", async (_name, theirs, cause) => {
  const { record, head } = await diverged(() => done, { "list.txt": "ant\n" }, theirs);
  expect(record).toMatchObject({ head, stuck: expect.stringContaining(cause) });
});

const requesting = (...names) => ({ onlyIfGreen: true, requests: names.map((text) => ({ by: "maintainer", text })) });

test("onlyIfGreen judges each fix on its own, and a dropped one leaves nothing behind", async () => {
  const replies = {
    ant: building("ant"),
    bee: building("bee", { ...moduleFiles("bee", "wrong"), "list.txt": "bee\n" }),
    cat: call("finish", { subject: "None", summary: "Cats are there already." }),
    dog: building("dog"),
  };
  const { build } = await startBuild({ builder: ({ prompt }) => replies[/maintainer: (\w+)/.exec(prompt)[1]] });
  const record = await build(requesting("ant", "bee", "cat", "dog"));
  expect(record.fixes).toEqual([
    { title: "ant", dropped: null },
    { title: "bee", dropped: expect.stringContaining("The checks failed") },
    { title: "cat", dropped: expect.stringContaining("Cats are there already.") },
    { title: "dog", dropped: null },
  ]);
  expect(record.paths).toEqual(["src/ant.mjs", "src/dog.mjs", "test/ant.test.mjs", "test/dog.test.mjs"]);
  expect([record.stuck, record.log("%s"), record.summary]).toEqual([
    null,
    "Add ant\nAdd dog",
    "Adds ant.\n\nAdds dog.",
  ]);
});

test("onlyIfGreen pays for no fix on a head that cannot be made green", async () => {
  const { build, model, repo } = await startBuild({ builder: () => done }, { files: moduleFiles("old", "wrong") });
  const record = await build(requesting("ant"));
  expect(record.fixes.map(({ dropped }) => dropped.split(".")[0])).toEqual([
    "The builder changed nothing",
    "Not tried",
  ]);
  expect([record.head, model.requests.length]).toEqual([repo.base, 1]);
});
