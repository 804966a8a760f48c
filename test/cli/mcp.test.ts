import path from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLEAN_ENV, createRepo, emptied, pullproof, scriptedModel, tempDir } from "../support/repo.ts";
import { sandboxed } from "../support/sandbox.ts";
import { FAULTY, FINDING, FIXED_LINE, ROOT, SOUND, smoothScript, tillFiles } from "../support/till.ts";

const PATIENTLY = { timeout: 120_000, interval: 300 };

async function connect({ script = {}, flags = [] } = {}) {
  const repo = createRepo(tillFiles);
  repo.git("switch", "--create", "topic");
  const model = await scriptedModel({ ...smoothScript(), ...script });
  const temp = tempDir();
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [path.join(ROOT, "dist/cli.js"), "mcp", repo.dir, ...flags],
    cwd: tempDir(),
    env: { ...CLEAN_ENV, ...model.env, TMPDIR: temp, GITHUB_TOKEN: `\${env:GITHUB_TOKEN}` },
  });
  const client = new Client({ name: "agent", version: "1" });
  // The client reports here any line of stdout that is not the protocol's.
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, args = {}, options = {}) =>
    client.callTool({ name, arguments: args }, undefined, { ...PATIENTLY, ...options });
  const ask = async (...args) => (await call(...args)).structuredContent;
  return { repo, model, client, transport, call, ask, faults, temp };
}

test("a review blocks, reports progress, and passes once the code is mended", async () => {
  const { repo, call, ask, faults } = await connect();
  expect(await ask("review")).toMatchObject({ outcome: "nothing reviewed" });
  repo.write(FAULTY);
  const progress = [];
  const { structuredContent, content, isError } = await call("review", {}, { onprogress: (at) => progress.push(at) });
  expect(structuredContent).toMatchObject({
    outcome: "blocked",
    findings: [{ path: FINDING.path, title: FINDING.title, blocking: true, suggestion: FIXED_LINE }],
  });
  expect([JSON.parse(content[0].text), isError]).toEqual([structuredContent, false]);
  expect(progress[0]).toMatchObject({ progress: 1, message: expect.stringContaining("review") });
  repo.write(SOUND);
  expect(await ask("review")).toMatchObject({ outcome: "passed", fullDepth: true, findings: [] });
  expect(faults).toEqual([]);
});

test("a review whose model fails is never clean, and one by the rules says that it is shallow", async () => {
  const { repo, call, ask } = await connect({ script: { reviewer: () => ({ status: 401 }) } });
  repo.write(SOUND);
  expect(await call("review")).toMatchObject({ isError: true, structuredContent: { outcome: "incomplete" } });
  expect(await ask("review", { rulesOnly: true })).toMatchObject({ outcome: "passed", fullDepth: false });
});

test("each call reads the base's config afresh, and the change's own never applies", async () => {
  const { repo, ask } = await connect();
  repo.commit({ ...FAULTY, ".github/pullproof.yml": "review:\n  ignore: [src, test, .github]\n" });
  expect(await ask("review")).toMatchObject({
    outcome: "blocked",
    log: expect.stringContaining("the defaults are in force"),
  });
  repo.git("branch", "--force", "main");
  repo.write(SOUND);
  expect(await ask("review")).toMatchObject({ outcome: "nothing reviewed" });
});

test.runIf(sandboxed)("the gate waits for evidence, and passes with it", async () => {
  const { repo, ask } = await connect();
  repo.commit(SOUND);
  expect(await ask("gate")).toMatchObject({ state: "wait" });
  await ask("review", { head: "HEAD" });
  expect(await ask("gate", { check: true })).toMatchObject({ state: "pass" });
});

test("arguments stay text, mistakes are named, and the server carries on", async () => {
  const { repo, client, call, ask } = await connect({ flags: ["--base", "main"] });
  const { tools } = await client.listTools();
  expect(Object.fromEntries(tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)]))).toEqual(
    {
      review: ["head", "staged", "rulesOnly"],
      gate: ["head", "check", "pr"],
      why: ["query"],
    },
  );
  for (const [name, args, cause] of [
    ["review", { head: "--output=made" }, 'no commit, branch or tag "--output=made"'],
    ["gate", { head: "--no-sandbox" }, 'no commit, branch or tag "--no-sandbox"'],
    ["gate", { check: true, sandbox: false }, "sandbox"],
    ["review", { base: "HEAD" }, "base"],
    ["review", { head: "a\0b" }, "null bytes"],
    ["gate", { pr: 1 }, "needs a token"],
  ])
    expect(await call(name, args)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(cause) }],
    });
  expect(repo.git("status", "--porcelain")).toBe("");

  repo.git("commit", "--allow-empty", "--message=Add --help\n\nWhy: People asked.");
  expect(await ask("why", { query: "--help" })).toMatchObject({
    commits: [{ subject: "Add --help", reasons: ["Why: People asked."] }],
  });
});

test.each(["cancelled", "closed", "killed"])("a review stops when its call or server is %s", async (way) => {
  const { repo, model, client, transport, call, temp } = await connect({
    script: { reviewer: () => new Promise(() => {}) },
  });
  repo.write(SOUND);
  const controller = new AbortController();
  const ended = call("review", {}, { signal: controller.signal }).catch((error) => error);
  await vi.waitUntil(() => model.requests.length > 0, PATIENTLY);
  if (way === "cancelled") controller.abort();
  else if (way === "closed") await client.close();
  else process.kill(transport.pid, "SIGKILL");
  expect(await ended).toBeInstanceOf(Error);
  await vi.waitUntil(async () => (await repo.pullproof(["runs"])).stdout.includes(": interrupted"), PATIENTLY);
  await emptied(temp);
  if (way === "cancelled") expect((await client.listTools()).tools).toHaveLength(3);
});

test("a folder that is not there is refused at once", async () => {
  expect(await pullproof(["mcp", "nowhere"])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: "pullproof: nowhere is not a folder.",
  });
});
