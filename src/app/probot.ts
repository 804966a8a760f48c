import type { Logger } from "pino";
import { Probot, ProbotOctokit } from "probot";
import { messageOf, UserError } from "../core/errors.ts";
import { pinApiVersion } from "../github/hub.ts";

export interface Credentials {
  appId: number;
  privateKey: string;
  secret: string;
  baseUrl?: string;
}

// Defaults given as a function, because Probot's own settings would replace a plain object's.
const Octokit = ProbotOctokit.plugin(pinApiVersion).defaults((options: { auth: { request?: unknown } }) => {
  // Probot's own `request` knows no base address, and would ask the public service for an enterprise host's token.
  const { request: _request, ...auth } = options.auth;
  // Probot would resend a comment or a merge that may have landed, and space all installations' writes seconds apart.
  return { ...options, auth, retry: { enabled: false }, throttle: { enabled: false } };
});

export async function signIn(credentials: Credentials, log: Logger): Promise<{ probot: Probot; login: string }> {
  try {
    const probot = new Probot({ ...credentials, Octokit, log });
    const { data } = await (await probot.auth()).rest.apps.getAuthenticated();
    return { probot, login: `${data?.slug}[bot]` };
  } catch (cause) {
    throw new UserError(
      `The App could not sign in to GitHub (${messageOf(cause)}). Check APP_ID, the private key and GITHUB_API_URL.`,
      { cause },
    );
  }
}
