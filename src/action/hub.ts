import { getInput, info } from "@actions/core";
import { context, getOctokit } from "@actions/github";
import { type Hub, pinApiVersion } from "../github/hub.ts";
import { printable } from "../report/terminal.ts";

export function workflowHub(): Hub {
  const token = getInput("github-token", { required: true });
  return {
    // The global `fetch`, so that GitHub and the models are reached by the same proxy rules.
    api: getOctokit(token, { request: { fetch } }, pinApiVersion),
    at: context.repo,
    token: async () => token,
    login: "github-actions[bot]",
    log: (line) => info(printable(line)),
  };
}
