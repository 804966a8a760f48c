import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { appClient, appJwt, client, start } from "./harness.ts";

test.for([
  ["an unknown route", "GET ~/nonsense", {}, 404, "unknown route"],
  ["an undocumented query parameter", "GET ~/issues", { label: "x" }, 422, "additional properties label"],
  ["a query value out of range", "GET ~/issues", { state: "any" }, 422, "/state must be equal"],
  ["a filter that the fake lacks", "GET ~/issues", { assignee: "maintainer" }, 200, "does not implement ?assignee"],
  ["an undocumented body field", "POST ~/dispatches", { event_type: "x", payload: {} }, 422, "properties payload"],
  ["a missing body field", "POST ~/dispatches", {}, 422, "event_type"],
  ["no API version", "GET ~", { headers: {} }, 200, "no X-GitHub-Api-Version"],
  ["a head filter without its owner", "GET ~/pulls", { head: "topic" }, 200, "owner:branch"],
])("%s is a violation", async ([, route, parameters, status, violation], t) => {
  const { github } = await start(t);
  expect((await client(github, github.tokenFor("maintainer"))(route, parameters)).status).toBe(status);
  expect(github.violations.splice(0)).toEqual([expect.stringContaining(violation)]);
});

test("the App needs a valid JWT, and gets no more than its manifest asks for", async (t) => {
  const { github } = await start(t);
  const asApp = client(github, appJwt(github));
  const tokens = `POST /app/installations/${github.app.installationId}/access_tokens`;
  expect((await asApp("GET /app")).data.slug).toBe("pullproof");
  expect((await asApp(tokens)).status).toBe(404);
  github.installApp();
  expect((await asApp("GET /app/installations")).data).toMatchObject([{ id: github.app.installationId }]);
  expect((await asApp(tokens, { permissions: { workflows: "write" } })).status).toBe(422);
  for (const jwt of [appJwt(github, { exp: 1 }), appJwt(github, { iss: 1 }), `${appJwt(github).slice(0, -4)}AAAA`]) {
    expect((await client(github, jwt)("GET /app")).status).toBe(401);
  }

  const api = await appClient(github, { contents: "read" });
  expect((await api("GET /installation/repositories")).data.repositories[0].clone_url).toMatch(/widgets\.git$/);
  expect(await api("GET ~/issues")).toMatchObject({
    status: 403,
    data: { message: "Resource not accessible by integration" },
  });
  expect((await api("GET /repos/acme/other")).status).toBe(404);
  expect((await client(github, "made-up")("GET ~")).status).toBe(401);
});

test("triage shows as read, with the exact role beside it", async (t) => {
  const { github } = await start(t);
  const { data } = await (await appClient(github))("GET ~/collaborators/triager/permission");
  expect(data).toMatchObject({ permission: "read", role_name: "triage" });
});

test("lists come in pages of 30, and at most 100", async (t) => {
  const { github, maintainer } = await start(t);
  const number = await maintainer.openIssue({ title: "Busy" });
  for (let count = 0; count < 120; count++) await maintainer.comment(number, `Comment ${count}`);
  const api = await appClient(github);
  expect((await api("GET ~/issues/1/comments")).data).toHaveLength(30);
  const first = await api("GET ~/issues/1/comments", { per_page: 500 });
  const second = await api(`GET ${first.headers.link.match(/<([^>]+)>; rel="next"/)[1]}`);
  expect([first.data.length, second.data.length]).toEqual([100, 20]);
  expect(second.headers.link).not.toContain("next");
});

test("issues keep their labels, events and comments", async (t) => {
  const { github, maintainer, outsider } = await start(t);
  const api = await appClient(github);
  await outsider.openIssue({ title: "One", labels: ["bug"] });
  await maintainer.openIssue({ title: "Two" });
  await expect(outsider.label(1, "pullproof")).rejects.toThrow("triage");
  await github.as("triager").label(1, "pullproof");
  await outsider.editIssue(1, { title: "First" });
  expect((await api("GET ~/issues", { labels: "bug,pullproof" })).data).toMatchObject([{ number: 1 }]);
  expect((await api("GET ~/issues", { since: "2999-01-01T00:00:00Z" })).data).toEqual([]);

  await api("PATCH ~/issues/1", { labels: ["bug"], state: "closed" });
  expect((await api("GET ~/issues/1")).data.created_at).toMatch(/:\d\dZ$/);
  expect((await api("GET ~/issues/1/events")).data.map(({ event, actor }) => `${actor.login} ${event}`)).toEqual([
    "outsider labeled",
    "triager labeled",
    "outsider renamed",
    "pullproof[bot] unlabeled",
    "pullproof[bot] closed",
  ]);

  const { id } = (await api("POST ~/issues/1/comments", { body: "Hello" })).data;
  expect((await api(`PATCH ~/issues/comments/${id}`, { body: "x".repeat(65_537) })).status).toBe(422);
  const { data: edited } = await api(`PATCH ~/issues/comments/${id}`, { body: "Again" });
  expect(edited.user.type).toBe("Bot");
  expect(edited.updated_at).not.toBe(edited.created_at);
  expect(github.issue(1).comments).toEqual([{ id, author: "pullproof[bot]", body: "Again" }]);
});

test("a ref outside refs/heads works as a compare-and-swap", async (t) => {
  const { github } = await start(t);
  const api = await appClient(github);
  const ref = "pullproof/ledger";
  async function commit(content, parents) {
    const tree = await api("POST ~/git/trees", { tree: [{ path: "a/b.json", mode: "100644", content }] });
    return (await api("POST ~/git/commits", { message: "Write", tree: tree.data.sha, parents })).data.sha;
  }
  const first = await commit("1", []);
  expect((await api("GET ~/git/ref/{ref}", { ref })).status).toBe(404);
  expect((await api("POST ~/git/refs", { ref: `refs/${ref}`, sha: first })).status).toBe(201);
  expect((await api("POST ~/git/refs", { ref: `refs/${ref}`, sha: first })).status).toBe(422);
  const [winner, loser] = [await commit("2", [first]), await commit("3", [first])];
  expect((await api("PATCH ~/git/refs/{ref}", { ref, sha: winner })).status).toBe(200);
  expect((await api("PATCH ~/git/refs/{ref}", { ref, sha: loser })).status).toBe(422);
  expect((await api("GET ~/git/ref/{ref}", { ref })).data.object.sha).toBe(winner);
  expect((await api(`GET ~/git/commits/${winner}`)).data.parents).toMatchObject([{ sha: first }]);

  const contents = (path) => api("GET ~/contents/{path}", { path, ref: winner });
  expect(atob((await contents("a/b.json")).data.content)).toBe("2");
  expect((await contents("a")).data).toMatchObject([{ type: "file", name: "b.json", path: "a/b.json" }]);
  expect((await contents("")).data).toMatchObject([{ type: "dir", path: "a" }]);
  expect((await contents(":(missing)")).status).toBe(404);
  expect((await api("DELETE ~/git/refs/{ref}", { ref })).status).toBe(204);
});

test("checks and statuses are listed by commit", async (t) => {
  const { github } = await start(t);
  const [api, maintainer] = [await appClient(github), client(github, github.tokenFor("maintainer"))];
  const head_sha = github.head("main");
  expect((await maintainer("POST ~/check-runs", { name: "gate", head_sha })).status).toBe(403);
  await api("POST ~/check-runs", { name: "gate", head_sha, conclusion: "failure" });
  const { id } = (await api("POST ~/check-runs", { name: "gate", head_sha, status: "in_progress" })).data;
  await api(`PATCH ~/check-runs/${id}`, { conclusion: "success", output: { title: "Ready", summary: "All good" } });
  expect((await api("GET ~/commits/main/check-runs")).data.check_runs).toMatchObject([{ id, status: "completed" }]);
  expect((await api("GET ~/commits/main/check-runs", { filter: "all" })).data.total_count).toBe(2);

  expect((await api("GET ~/commits/main/status")).data).toMatchObject({ state: "pending", total_count: 0 });
  const setStatus = (fields) => maintainer(`POST ~/statuses/${head_sha}`, { state: "success", ...fields });
  expect((await setStatus({ description: "x".repeat(141) })).status).toBe(422);
  await setStatus({ state: "failure" });
  await setStatus({});
  expect((await api("GET ~/commits/main/status")).data).toMatchObject({ state: "success", total_count: 1 });
});

test("an interceptor runs once, and can fail a write after it landed", async (t) => {
  const { github, maintainer } = await start(t);
  const api = await appClient(github);
  await maintainer.openIssue({ title: "Flaky" });
  const route = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";
  github.intercept(route, () => ({ status: 429 }));
  github.intercept(route, () => ({ status: 502, after: true }));
  for (const body of ["one", "two", "three"]) await api("POST ~/issues/1/comments", { body });
  expect(github.requests.filter((logged) => logged.route === route).map(({ status }) => status)).toEqual([
    429, 502, 201,
  ]);
  expect(github.issue(1).comments.map(({ body }) => body)).toEqual(["two", "three"]);
});

test("SARIF must be valid, complete, and paired with its ref", async (t) => {
  const { github, colleague } = await start(t);
  const api = await appClient(github);
  const commit_sha = await colleague.push("topic", { "a.js": "1\n" });
  await colleague.openPull({ branch: "topic" });
  const text = { text: "Text" };
  const rule = { id: "bug", shortDescription: text, fullDescription: text, help: text };
  const result = {
    ruleId: "bug",
    message: text,
    locations: [{ physicalLocation: { artifactLocation: { uri: "a.js" }, region: { startLine: 1 } } }],
    partialFingerprints: { primaryLocationLineHash: "abc:1" },
  };
  async function upload(change, ref = "refs/pull/1/head") {
    const runs = [{ tool: { driver: { name: "Tool", rules: [rule] } }, results: [{ ...result, ...change }] }];
    const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs };
    const sarif = gzipSync(JSON.stringify(log)).toString("base64");
    return (await api("POST ~/code-scanning/sarifs", { commit_sha, ref, sarif })).status;
  }
  expect(await upload({})).toBe(202);
  expect(await upload({ level: "fatal" })).toBe(400);
  expect(await upload({ partialFingerprints: {} })).toBe(400);
  expect(await upload({}, "refs/heads/main")).toBe(400);
  expect(github.violations.splice(0)).toHaveLength(3);
  github.settings.codeScanning = false;
  expect(await upload({})).toBe(403);
  expect(github.sarifs()).toMatchObject([{ commit: commit_sha, sarif: { version: "2.1.0" } }]);
});
