import { once } from "node:events";
import { createServer } from "node:http";
import { createNodeMiddleware, Probot, ProbotOctokit } from "probot";
import { expect, test } from "vitest";
import { start, workflows } from "./harness.ts";

async function installProbot(t, github, app, secret = github.app.webhookSecret) {
  const Octokit = ProbotOctokit.defaults({ throttle: { enabled: false } }).plugin((octokit) => {
    octokit.hook.before("request", ({ headers }) => {
      headers["x-github-api-version"] = "2022-11-28";
    });
  });
  const { id: appId, privateKey } = github.app;
  const probot = new Probot({ appId, privateKey, secret, baseUrl: github.url, Octokit, logLevel: "fatal" });
  const server = createServer(await createNodeMiddleware(app, { probot }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.onTestFinished(() => void server.close());
  github.installApp(`http://127.0.0.1:${server.address().port}/api/github/webhooks`);
}

test("Probot hears the events of its manifest, and answers as the installation", async (t) => {
  const { github, maintainer } = await start(t, { files: workflows({ work: { on: "repository_dispatch" } }) });
  await installProbot(t, github, (app) => {
    app.on("issues.opened", (context) =>
      context.octokit.rest.repos.createDispatchEvent(context.repo({ event_type: "go" })),
    );
    app.on("workflow_run.completed", (context) =>
      context.octokit.rest.issues.createComment(context.repo({ issue_number: 1, body: "Done" })),
    );
  });
  await maintainer.openIssue({ title: "Start" });
  expect(github.busy).toBe(true);
  await github.deliveriesAndRunsDone();
  expect(github.issue(1).comments).toMatchObject([{ author: "pullproof[bot]", body: "Done" }]);
  expect(github.deliveries.map(({ event, action, status }) => `${event}.${action} ${status}`).sort()).toEqual([
    "check_run.completed 200",
    "check_run.created 200",
    "issue_comment.created 200",
    "issues.opened 200",
    "workflow_run.completed 200",
    "workflow_run.requested 200",
  ]);
});

test("a delivery that is refused is recorded, and not sent again", async (t) => {
  const { github, maintainer } = await start(t);
  await installProbot(t, github, () => {}, "another secret");
  await maintainer.openIssue({ title: "Start" });
  await github.deliveriesAndRunsDone();
  expect(github.deliveries).toEqual([{ event: "issues", action: "opened", status: 400 }]);
});
