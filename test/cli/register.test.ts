import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { parseEnv } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { startGitHub } from "../support/github/index.ts";
import { startApp } from "../support/install.ts";
import { pullproof, tempDir } from "../support/repo.ts";

const REGISTER = ["register", "--url=https://pullproof.example.com/", "--org=acme"];

test("register posts app.yml to the host, and saves credentials that the App can sign in with", async () => {
  const github = await startGitHub();
  onTestFinished(github.close);
  const { id, privateKey: pem, webhookSecret, permissions, events } = github.app;
  const asked = [];
  const host = createServer(({ method, url }, response) => {
    asked.push(`${method} ${url}`);
    response.writeHead(201, { "content-type": "application/json" });
    response.end(JSON.stringify({ id, pem, webhook_secret: webhookSecret, html_url: "APP" }));
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void host.close());
  const site = `http://127.0.0.1:${host.address().port}`;
  const cwd = tempDir();
  const child = pullproof(REGISTER, { cwd, env: { GITHUB_API_URL: `${site}/api/v3` } });
  onTestFinished(() => void child.kill());

  const [start] = /http:\S+/.exec(await once(child.stdout, "data"));
  const page = await (await fetch(start)).text();
  const [, form, state] = /action="(.*)\?state=(.*?)"/.exec(page);
  const manifest = JSON.parse(/value="(.*?)"/.exec(page)[1].replaceAll("&quot;", '"'));
  expect(form).toBe(`${site}/organizations/acme/settings/apps/new`);
  expect(manifest).toMatchObject({
    default_permissions: permissions,
    default_events: events,
    hook_attributes: { url: "https://pullproof.example.com/api/github/webhooks" },
  });
  expect((await fetch(`${manifest.redirect_url}?code=other&state=wrong`)).status).toBe(400);
  await fetch(`${manifest.redirect_url}?code=abc&state=${state}`);
  const { exitCode, stdout } = await child;
  expect([exitCode, asked]).toEqual([0, ["POST /api/v3/app-manifests/abc/conversions"]]);
  expect(stdout).toContain("APP/installations/new");
  expect(stdout).not.toMatch(/PRIVATE KEY|fake-webhook-secret/);

  const file = path.join(cwd, "pullproof.env");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const app = await startApp(github, { ...parseEnv(readFileSync(file, "utf8")), GITHUB_API_URL: github.url });
  expect([await app.stop(), app.log()]).toEqual([0, expect.stringContaining("as pullproof[bot]")]);
});

test("register refuses to start when the credentials would have nowhere to go", async () => {
  const cwd = tempDir();
  writeFileSync(path.join(cwd, "pullproof.env"), "kept");
  expect((await pullproof(REGISTER, { cwd })).stderr).toContain("pullproof.env exists already");
  for (const output of ["missing/env", "pullproof.env/env"])
    expect((await pullproof([...REGISTER, "--output", output], { cwd })).stderr).toContain("cannot be written");
  expect((await pullproof(["register", "--url=example.com"], { cwd })).stderr).toContain("--url takes");
});
