import { generateKeyPairSync, randomBytes, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { refuse } from "./refusal.ts";

const manifest = parse(readFileSync(new URL("../../../app.yml", import.meta.url), "utf8"));

// Making a key is slow, and most tests need none.
let keys;
function appKeys() {
  keys ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
  return keys;
}

export const APP = {
  id: 4242,
  slug: "pullproof",
  name: manifest.name,
  permissions: manifest.default_permissions,
  events: manifest.default_events,
  installationId: 77,
  webhookSecret: "fake-webhook-secret",
  get privateKey() {
    return appKeys().privateKey.export({ type: "pkcs1", format: "pem" });
  },
};

export const ACTIONS_APP = { id: 15368, slug: "github-actions", name: "GitHub Actions" };

export const SCOPES = ["actions", "checks", "contents", "issues", "pull_requests", "security_events", "statuses"];

export function grantAll(level) {
  return Object.fromEntries(SCOPES.map((scope) => [scope, level]));
}

export function roleOf(hub, login) {
  return login.endsWith("[bot]") ? "none" : (hub.users[login] ?? "read");
}

export function isWriter(hub, login) {
  return ["admin", "maintain", "write"].includes(roleOf(hub, login));
}

/** Whether the actor may label, edit or close what others wrote. */
export function mayTriage(hub, actor) {
  return Boolean(actor.app) || roleOf(hub, actor.login) !== "read";
}

export function person(hub, login) {
  return {
    login,
    get permissions() {
      // Anyone may open issues, comment and review. Only Apps write checks.
      const reader = { ...grantAll("read"), issues: "write", pull_requests: "write" };
      return isWriter(hub, login) ? { ...grantAll("write"), checks: "read", workflows: "write" } : reader;
    },
  };
}

export function bot(app, permissions) {
  return { login: `${app.slug}[bot]`, app, permissions };
}

export function usesJobToken(actor) {
  return actor.app === ACTIONS_APP;
}

export function gitIdentity(actor) {
  return { name: actor.login, email: `${actor.login.replace("[bot]", "")}@users.noreply.github.com` };
}

/** `need` is like "contents:write". */
export function allows(permissions, need) {
  const [scope, level] = need.split(":");
  return need === "metadata:read" || permissions[scope] === "write" || permissions[scope] === level;
}

export function demand(actor, need) {
  if (allows(actor.permissions, need)) return;
  refuse(403, `Resource not accessible by ${actor.app ? "integration" : "personal access token"}`);
}

export function issueToken(hub, actor) {
  const token = `${actor.app ? "ghs" : "ghp"}_${randomBytes(18).toString("hex")}`;
  hub.tokens.set(token, actor);
  return token;
}

export function actorOf(hub, token) {
  if (!token) refuse(401, "Requires authentication");
  const actor = hub.tokens.get(token);
  return actor && !(actor.expires <= Date.now()) ? actor : refuse(401, "Bad credentials");
}

export function actorOfAppJwt(jwt = "") {
  const [header, claims, signature = ""] = jwt.split(".");
  const signed = Buffer.from(`${header}.${claims}`);
  if (!verify("RSA-SHA256", signed, appKeys().publicKey, Buffer.from(signature, "base64url"))) {
    refuse(401, "A JSON web token could not be decoded");
  }
  const { iss, iat, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
  const now = Date.now() / 1000;
  if (String(iss) !== String(APP.id)) refuse(401, "'Issuer' claim ('iss') must be the App's id");
  if (!(iat <= now)) refuse(401, "'Issued at' claim ('iat') must be a time in the past");
  if (!(exp > now && exp <= now + 600)) refuse(401, "'Expiration time' claim ('exp') must be within ten minutes");
  return bot(APP, {});
}
