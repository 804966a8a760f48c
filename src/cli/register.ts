import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { Octokit } from "@octokit/rest";
import { parse } from "yaml";
import { listen, WEBHOOK_PATH } from "../app/http.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { pinApiVersion, SILENT } from "../github/hub.ts";
import { packagedFile } from "../repo/built.ts";
import { requireFreePath } from "./output-file.ts";

interface Flags {
  url: string;
  org?: string;
  output: string;
}

/** GitHub's manifest flow: the browser posts `app.yml` to GitHub, and comes back with a code for the credentials. */
export async function register({ url, org, output }: Flags): Promise<void> {
  if (!URL.canParse(url) || !/^https?:/.test(url))
    throw new UserError(`--url takes the App's public address, such as https://pullproof.example.com, not "${url}".`);
  // GitHub gives the key only once, so there must be a place for it first.
  await requireFreePath(output);

  const baseUrl = process.env.GITHUB_API_URL || "https://api.github.com";
  const site = /\/api\/v3\/?$/.test(baseUrl)
    ? new URL(baseUrl).origin
    : new URL(baseUrl).origin.replace("//api.", "//");
  const form = `${site}${org ? `/organizations/${encodeURIComponent(org)}` : ""}/settings/apps/new`;
  const code = await askInBrowser(form, {
    ...parse(await readFile(packagedFile("app.yml"), "utf8")),
    url,
    hook_attributes: { url: url.replace(/\/*$/, WEBHOOK_PATH) },
  });

  const api = new (Octokit.plugin(pinApiVersion))({ baseUrl, log: SILENT });
  const { data: app } = await api.rest.apps.createFromManifest({ code }).catch((error) => {
    throw new UserError(
      `GitHub did not hand over the credentials (${messageOf(error)}). If it made the App, take them from its settings page.`,
    );
  });
  const settings = {
    APP_ID: app.id,
    PRIVATE_KEY: app.pem.replace(/\r?\n/g, "\\n"),
    WEBHOOK_SECRET: app.webhook_secret,
    GITHUB_API_URL: baseUrl,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  await writeFile(output, lines.join(""), { mode: 0o600, flag: "wx" });
  console.log(`The App's credentials are in ${output}. Keep that file out of git.`);
  console.log(`Install the App at ${app.html_url}/installations/new`);
}

function askInBrowser(form: string, manifest: object): Promise<string> {
  const state = randomUUID();
  return new Promise((resolve, reject) => {
    let origin = "";
    const listening = listen(
      { host: "127.0.0.1", port: 0 },
      {
        [`/${state}`]: (_request, response) => {
          const value = JSON.stringify({ ...manifest, redirect_url: `${origin}/done` });
          response.setHeader("content-type", "text/html; charset=utf-8").end(`<!doctype html><title>Pullproof</title>
<form method="post" action="${inAttribute(`${form}?state=${state}`)}">
<input type="hidden" name="manifest" value="${inAttribute(value)}"><button>Register the App on GitHub</button></form>`);
        },
        "/done": async (request, response) => {
          const query = new URL(request.url ?? "", origin).searchParams;
          const code = query.get("code");
          if (!code || query.get("state") !== state) return void response.writeHead(400).end("Not this registration.");
          response.setHeader("connection", "close").end("Go back to the terminal.");
          (await listening).close().unref();
          resolve(code);
        },
      },
      reject,
    );
    listening.then((server) => {
      origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
      console.log(`Open ${origin}/${state} in a browser on this machine.`);
    }, reject);
  });
}

const inAttribute = (text: string) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
