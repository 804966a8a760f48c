import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test, vi } from "vitest";
import { appClient, client, finishedRuns, scratchFolder, start, workflows } from "./harness.ts";
import { startGitHub } from "./index.ts";

async function runOnce(t, workflow, options = {}) {
  const files = { "a.txt": "on main\n", ...workflows({ once: { on: "schedule", ...workflow } }) };
  const { github } = await start(t, { files, ...options });
  await github.schedule();
  const [run] = await finishedRuns(github);
  return { github, run, jobs: Object.fromEntries((run?.jobs ?? []).map((job) => [job.name, job])) };
}

test("jobs wait for their needs, and run or skip by their conditions", async (t) => {
  const steps = [{ id: "one", run: 'printf "word<<END\\nhi\\nEND\\n" >> "$GITHUB_OUTPUT"' }];
  const { run, jobs } = await runOnce(t, {
    jobs: {
      first: { steps, outputs: { word: "${{ steps.one.outputs.word }}" } },
      red: { needs: "first", steps: [{ run: "exit 1" }, { run: "echo no" }, { if: "failure()", run: "echo yes" }] },
      blocked: { needs: "red" },
      last: { needs: ["first", "blocked"], if: "always()", steps: [{ run: "echo ${{ needs.first.outputs.word }}" }] },
    },
  });
  expect(run.conclusion).toBe("failure");
  expect(jobs).toMatchObject({
    red: { conclusion: "failure", log: "yes\n" },
    blocked: { conclusion: "skipped" },
    last: { conclusion: "success", log: "hi\n" },
  });
});

test("the action gets its inputs, and only the secrets and rights of its job", async (t) => {
  const actionDir = scratchFolder(t);
  const inputs = { mode: { default: "review" }, "github-token": { default: "${{ github.token }}" } };
  writeFileSync(join(actionDir, "action.yml"), JSON.stringify({ inputs, runs: { main: "main.mjs" } }));
  writeFileSync(
    join(actionDir, "main.mjs"),
    `const { env } = process;
    const headers = { authorization: "token " + env["INPUT_GITHUB-TOKEN"], "x-github-api-version": "2022-11-28" };
    const { status } = await fetch(env.GITHUB_API_URL + "/repos/" + env.GITHUB_REPOSITORY + "/issues", { headers });
    console.log(env.INPUT_MODE, env.KEY, env.VITEST, String(status));`,
  );
  const uses = "pullproof/pullproof@v0";
  const workflow = {
    permissions: { issues: "read" },
    jobs: {
      model: { steps: [{ uses, with: { mode: "work" }, env: { KEY: "${{ secrets.KEY }}" } }] },
      check: { permissions: { contents: "read" }, steps: [{ uses }] },
    },
  };
  const { github, jobs } = await runOnce(t, workflow, { actionDir, secrets: { KEY: "model-key" } });
  expect(jobs.model).toMatchObject({ log: "work *** undefined 200\n", env: { KEY: "model-key" } });
  expect(jobs.check).toMatchObject({ log: "review undefined undefined 403\n", permissions: { contents: "read" } });
  expect((await client(github, jobs.model.env["INPUT_GITHUB-TOKEN"])("GET ~/issues")).status).toBe(401);
});

test("checkout needs contents: read", async (t) => {
  const steps = [{ uses: "actions/checkout@v7" }, { uses: "actions/setup-node@v6" }, { run: "cat a.txt" }];
  const { jobs } = await runOnce(t, { jobs: { reader: { steps }, blind: { steps, permissions: {} } } });
  expect(jobs).toMatchObject({ reader: { log: "on main\n" }, blind: { conclusion: "failure" } });
});

test("a run, its jobs and its artifact can be read back", async (t) => {
  const steps = [
    { run: "mkdir out; echo '{}' > out/record.json; touch out/.hidden" },
    { uses: "actions/upload-artifact@v7", with: { name: "record", path: "out" } },
  ];
  const { github, run } = await runOnce(t, { "run-name": "For ${{ github.actor }}", steps });
  const api = await appClient(github);
  const listed = async (query) => (await api("GET ~/actions/workflows/once.yml/runs", query)).data.workflow_runs;
  const [found] = await listed({ event: "schedule", status: "success", created: ">=2020-01-01T00:00:00Z" });
  expect(found).toMatchObject({ id: run.id, display_title: "For maintainer", path: ".github/workflows/once.yml" });
  expect(await listed({ created: ">=2999-01-01T00:00:00Z" })).toEqual([]);
  expect((await api(`GET ~/actions/runs/${run.id}`)).data.head_sha).toBe(github.head("main"));
  expect((await api(`GET ~/actions/runs/${run.id}/jobs`)).data.jobs).toMatchObject([{ conclusion: "success" }]);

  const [check] = (await api("GET ~/commits/main/check-runs")).data.check_runs;
  expect(check).toMatchObject({ app: { id: 15368 }, check_suite: { id: found.check_suite_id } });
  expect((await api(`PATCH ~/check-runs/${check.id}`, { conclusion: "failure" })).status).toBe(403);

  const [artifact] = (await api("GET ~/actions/artifacts", { name: "record" })).data.artifacts;
  const files = unzipSync(new Uint8Array((await api(`GET ~/actions/artifacts/${artifact.id}/zip`)).data));
  expect(strFromU8(files["record.json"])).toBe("{}\n");
  expect(run.artifacts).toEqual([{ name: "record", files: { "record.json": "{}\n" } }]);
});

test.for([
  ["an unknown action", { steps: [{ uses: "someone/else@v1" }] }, "cannot run someone/else@v1"],
  ["a secret in a condition", { steps: [{ if: "secrets.KEY", run: "true" }] }, "Unrecognized named-value"],
  ["a key that the fake lacks", { jobs: { job: { strategy: {} } } }, "job key `strategy`"],
  ["a permission that no job can have", { permissions: { workflows: "write" } }, "permissions key `workflows`"],
  ["jobs that need each other", { jobs: { a: { needs: "b" }, b: { needs: "a" } } }, "cannot need"],
])("%s is a violation", async ([, workflow, violation], t) => {
  const { github } = await runOnce(t, workflow);
  expect(github.violations.splice(0)).toEqual([expect.stringContaining(violation)]);
});

test("closing ends running jobs and removes the folders", async (t) => {
  const pidFile = join(scratchFolder(t), "pid");
  const slow = { on: "schedule", steps: [{ run: `echo $$ > '${pidFile}'; sleep 100` }] };
  const github = await startGitHub({ files: workflows({ slow }) });
  await github.schedule();
  await vi.waitFor(() => expect(readFileSync(pidFile, "utf8")).toMatch(/\n/), 20_000);
  await github.close();
  expect(() => process.kill(Number(readFileSync(pidFile, "utf8")), 0)).toThrow("ESRCH");
  expect(existsSync(github.gitDir)).toBe(false);
});
