import { createHmac, randomUUID } from "node:crypto";

/** A signed event that names one pull request. */
export function pullWebhook({ app, owner, repo }, number, text = "") {
  const body = JSON.stringify({
    action: "edited",
    pull_request: { number, body: text },
    repository: { name: repo, owner: { login: owner } },
    sender: { login: "maintainer" },
    installation: { id: app.installationId },
  });
  const headers = {
    "content-type": "application/json",
    "x-github-event": "pull_request",
    "x-github-delivery": randomUUID(),
    "x-hub-signature-256": `sha256=${createHmac("sha256", app.webhookSecret).update(body).digest("hex")}`,
  };
  return { method: "POST", headers, body };
}

export const sendWebhook = (app, github, number, text) =>
  fetch(`${app.url}/api/github/webhooks`, pullWebhook(github, number, text));
