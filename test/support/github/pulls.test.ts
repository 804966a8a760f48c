import { expect, test } from "vitest";
import { appClient, finishedRuns, start, workflows } from "./harness.ts";

const lines = (changed = []) =>
  Array.from({ length: 40 }, (_, index) => `${changed.includes(index + 1) ? "new" : "line"} ${index + 1}\n`).join("");

/** Pull request 2 changes lines 5 and 30, so its hunks are 2-8 and 27-33. */
async function startWithPull(t, files = {}) {
  const world = await start(t, { files: { "a.txt": lines(), "b.txt": "b\n", ...files } });
  await world.maintainer.openIssue({ title: "Wanted" });
  const head = await world.colleague.push("topic", { "a.txt": lines([5, 30]) });
  await world.colleague.openPull({ branch: "topic", title: "Change", body: "Closes #1" });
  return { ...world, head, api: await appClient(world.github) };
}

test.for([
  ["an added line", { line: 5 }, 200],
  ["a context line", { line: 8 }, 200],
  ["a deleted line", { line: 30, side: "LEFT" }, 200],
  ["a range in one hunk", { start_line: 3, line: 6 }, 200],
  ["a line outside the hunks", { line: 9 }, 422],
  ["a line that only the base changed", { line: 18 }, 422],
  ["a range over two hunks", { start_line: 5, line: 30 }, 422],
  ["a range of one line", { start_line: 5, line: 5 }, 422],
  ["an unchanged file", { path: "b.txt", line: 1 }, 422],
])("a review comment on %s", async ([, anchor, status], t) => {
  const { github, maintainer, api, head } = await startWithPull(t);
  await maintainer.push("main", { "a.txt": lines([18]) });
  const comments = [{ path: "a.txt", body: "Look", ...anchor }];
  const review = { commit_id: head, event: "COMMENT", body: "Review", comments };
  expect((await api("POST ~/pulls/2/reviews", review)).status).toBe(status);
  expect(github.pulls()[0].reviews).toHaveLength(status === 200 ? 1 : 0);
});

test("reviews have GitHub's other refusals", async (t) => {
  const { colleague, api } = await startWithPull(t);
  const review = async (fields) => (await api("POST ~/pulls/2/reviews", fields)).data.errors?.[0];
  await expect(colleague.review(2, "APPROVE")).rejects.toMatchObject({ status: 422 });
  expect(await review({ event: "COMMENT" })).toMatch(/body is required/);
  expect(await review({ event: "COMMENT", body: "x".repeat(65_537) })).toMatch(/too long/);
  expect(await review({ event: "APPROVE", commit_id: "1".repeat(40) })).toMatch(/not part of the pull request/);
  expect(await review({ body: "A draft" })).toBeUndefined();
  expect(await review({ event: "APPROVE" })).toMatch(/one pending review/);
});

test("a push outdates comments, and a force-push leaves an event", async (t) => {
  const { github, maintainer, colleague, api, head } = await startWithPull(t);
  const comments = [5, 30].map((line) => ({ path: "a.txt", line, body: "Look" }));
  await api("POST ~/pulls/2/reviews", { event: "COMMENT", body: "Review", comments });
  await maintainer.review(2, "APPROVE");
  const rewritten = await colleague.push("topic", { "a.txt": lines([30]) }, { force: true });
  expect(github.head("refs/pull/2/head")).toBe(rewritten);
  expect((await api("GET ~/pulls/2/comments")).data.map(({ line }) => line)).toEqual([undefined, 30]);
  expect((await api("GET ~/pulls/2/reviews")).data[1]).toMatchObject({ state: "APPROVED", commit_id: head });
  await maintainer.push("release", { "c.txt": "c\n" });
  await colleague.changeBase(2, "release");
  const { data: events } = await api("GET ~/issues/2/events");
  expect(events.map(({ event }) => event)).toEqual(["head_ref_force_pushed", "base_ref_changed"]);
});

test("reopening catches up with the branch, unless it was force-pushed", async (t) => {
  const { github, colleague } = await startWithPull(t);
  await colleague.close(2);
  const head = await colleague.push("topic", { "c.txt": "c\n" });
  await colleague.reopen(2);
  expect(github.pulls()[0]).toMatchObject({ state: "open", head });
  await colleague.close(2);
  await colleague.push("topic", { "c.txt": "d\n" }, { force: true });
  await expect(colleague.reopen(2)).rejects.toMatchObject({ status: 422 });
});

test("opening refuses duplicates, empty branches and missing ones", async (t) => {
  const { github, api } = await startWithPull(t);
  await api("POST ~/git/refs", { ref: "refs/heads/empty", sha: github.head("main") });
  for (const head of ["topic", "empty", "missing"]) {
    expect((await api("POST ~/pulls", { title: "Again", head, base: "main" })).status).toBe(422);
  }
  expect((await api("GET ~/pulls", { head: "acme:topic" })).data).toMatchObject([{ number: 2 }]);
  expect((await api("GET ~/issues")).data.map((issue) => "pull_request" in issue)).toEqual([true, false]);
});

test("a fork's commits are only under refs/pull", async (t) => {
  const { github, outsider } = await start(t);
  await outsider.push("patch", { "a.txt": "1\n" });
  await outsider.openPull({ branch: "patch", fork: true });
  const head = await outsider.push("patch", { "a.txt": "2\n" });
  const { data } = await (await appClient(github))("GET ~/pulls/1");
  expect(data.head).toMatchObject({ sha: head, repo: { full_name: "outsider/widgets" } });
  expect([github.head("patch"), github.head("refs/pull/1/head")]).toEqual([undefined, head]);
});

test.for([
  ["merge", 2],
  ["squash", 1],
  ["rebase", 1],
])("a %s keeps both sides and closes the named issue", async ([merge_method, parents], t) => {
  const { github, maintainer, api, head } = await startWithPull(t);
  await maintainer.push("main", { "a.txt": lines([18]) });
  expect((await api("GET ~/compare/main...topic")).data).toMatchObject({
    status: "diverged",
    files: [{ filename: "a.txt", additions: 2 }],
  });
  const { sha } = (await api("PUT ~/pulls/2/merge", { sha: head, merge_method })).data;
  expect(github.fileAt("main", "a.txt")).toBe(lines([5, 18, 30]));
  expect((await api("GET ~/branches/main")).data.commit.parents).toHaveLength(parents);
  expect((await api("GET ~/pulls/2")).data).toMatchObject({ state: "closed", merged: true, merge_commit_sha: sha });
  expect(github.issue(1).state).toBe("closed");
});

test.for([
  ["a stale head", ({ colleague }) => colleague.push("topic", { "c.txt": "c\n" }), 409],
  ["a conflict", ({ maintainer }) => maintainer.push("main", { "a.txt": "other\n" }), 405],
  ["a draft", ({ colleague }) => colleague.setDraft(2, true), 405],
  ["a closed pull request", ({ colleague }) => colleague.close(2), 405],
  ["a missing required check", ({ github }) => github.settings.requiredChecks.push("test"), 405],
])("merging refuses %s", async ([, spoil, status], t) => {
  const world = await startWithPull(t);
  await spoil(world);
  expect((await world.api("PUT ~/pulls/2/merge", { sha: world.head })).status).toBe(status);
  expect(world.github.pulls()[0].merged).toBe(false);
});

test("the App cannot merge a change to a workflow", async (t) => {
  const { colleague, api } = await startWithPull(t);
  await colleague.push("topic", workflows({ nightly: { on: "schedule" } }));
  expect((await api("PUT ~/pulls/2/merge")).status).toBe(403);
});

test("a required check passes when skipped, but not beside a red status of its name", async (t) => {
  const ci = { on: "pull_request", jobs: { test: { if: false } } };
  const { github, maintainer, api, head } = await startWithPull(t, workflows({ ci }));
  await finishedRuns(github);
  Object.assign(github.settings, { requiredChecks: ["test"], classicRequiredChecks: ["lint"] });
  expect((await api("GET ~/rules/branches/main")).data).toMatchObject([
    { parameters: { required_status_checks: [{ context: "test" }] } },
  ]);
  expect((await api("GET ~/branches/main")).data.protection.required_status_checks.contexts).toEqual(["lint"]);
  const state = async () => (await api("GET ~/pulls/2")).data.mergeable_state;
  expect(await state()).toBe("blocked");
  await maintainer.setStatus(head, { context: "lint", state: "success" });
  expect(await state()).toBe("clean");
  await maintainer.setStatus(head, { context: "test", state: "failure" });
  expect(await state()).toBe("blocked");
});
