import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import { isPackageManagerSetting } from "../core/paths.ts";
import { ecosystems } from "./ecosystems/all.ts";
import { isOwnCredential, maskValues } from "./secrets.ts";
import type { Tree } from "./tree.ts";
import { confine } from "./worktree-files.ts";

/** What any installer needs to get through a proxy or a private certificate authority. */
const NETWORK_VARIABLE = /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE)$/i;
const CERTIFICATE = /(?<=(cert|certs|cert_file|cert_dir|cafile|cainfo|ca_bundle)\s*=\s*["']?)\/[^\s"']+/gi;
const REFERENCE = /(?<=\$\{(?:env\.)?)[A-Za-z_]\w*/g;
const SECRET = [
  /(?<=(token|password|passphrase|secret|_auth|authident|BUNDLE_\w+__\w+)["']?[ \t]*[=:> ][ \t=]*["']?(Bearer )?)[^\s"'<=$][^\s"'<]*/gi,
  /(?<=:\/\/[^\s/:@]*:)[^\s/@$]+(?=@)|(?<=:\/\/)[^\s/:@$]{16,}(?=@)/g,
];

/** Cargo finds its cache by the registry's address, so this file stays, less its secrets. */
const KEPT_FILE = ".cargo/config.toml";

/** A shorter secret could be an ordinary word in a dependency's source. */
const SHORTEST_TO_SCRUB = 16;

export interface RegistryAccess {
  env: Record<string, string>;
  readable: string[];
}

/** The variables that the base's package-manager settings refer to, such as ${NPM_TOKEN} in .npmrc. */
export async function referredVariables(base: Tree): Promise<string[]> {
  const names = (await base.list()).filter(
    (file) => /(rc|\.ya?ml|\.toml|\.xml|\.conf)$/.test(file) && isPackageManagerSetting(file),
  );
  return [...(await base.readMany(names)).values()].flatMap((text) => text.match(REFERENCE) ?? []);
}

/** Lends the user's registry settings to `use`, and then clears away every copy of their secrets. */
export async function withRegistryAccess<T>(
  { dir, home, referred }: { dir: string; home: string; referred: string[] },
  use: (access: RegistryAccess) => Promise<T>,
): Promise<T> {
  const files = await userSettings();
  const wanted = [...referred, ...[...files.values()].flatMap((text) => text.match(REFERENCE) ?? [])];
  const isPassed = (name: string) =>
    wanted.includes(name) ||
    NETWORK_VARIABLE.test(name) ||
    ecosystems.some(({ registry }) => registry.variables.test(name));
  const variables = Object.entries(process.env).flatMap(([name, value]) =>
    value && isPassed(name) && !isOwnCredential(name) ? [[name, value] as const] : [],
  );
  const text = [...files.values(), ...variables.map(([name, value]) => `${name}=${value}`)].join("\n");
  const secrets = [
    ...SECRET.flatMap((pattern) => text.match(pattern) ?? []),
    ...variables.flatMap(([name, value]) =>
      wanted.includes(name) && /^[\w.+=~-][\w.+=~/-]*$/.test(value) ? [value] : [],
    ),
  ];
  maskValues(secrets);

  for (const [name, content] of files) {
    await mkdir(path.dirname(path.join(home, name)), { recursive: true });
    await writeFile(path.join(home, name), content, { mode: 0o600 });
  }
  const readable = ["/etc/pip.conf", "/etc/maven", "/etc/uv", ...new Set(text.match(CERTIFICATE))];
  const result = await use({ env: Object.fromEntries(variables), readable });
  for (const [name, content] of files) {
    const file = await confine(home, name);
    await rm(file, { force: true });
    if (name === KEPT_FILE)
      await writeFile(
        file,
        SECRET.reduce((kept, pattern) => kept.replace(pattern, "none"), content),
      );
  }
  await scrub([dir, home], secrets);
  return result;
}

async function userSettings(): Promise<Map<string, string>> {
  // GitHub's setup-node and setup-python keep theirs outside the home folder.
  const moved: NodeJS.ProcessEnv = {
    ".npmrc": process.env.NPM_CONFIG_USERCONFIG,
    ".config/pip/pip.conf": process.env.PIP_CONFIG_FILE,
  };
  const files = new Map<string, string>();
  for (const name of ecosystems.flatMap(({ registry }) => registry.files)) {
    const text = await readFile(moved[name] ?? path.join(homedir(), name), "utf8").catch(() => "");
    if (text) files.set(name, text);
  }
  return files;
}

/** Installers copy a registry's address, password and all, into their logs, caches and metadata. */
async function scrub(folders: string[], secrets: string[]): Promise<void> {
  const long = secrets.filter((secret) => secret.length >= SHORTEST_TO_SCRUB);
  if (long.length === 0) return;
  const { stdout } = await execa("grep", ["-rlF", "--null", "-D", "skip", "-f", "-", ...folders], {
    input: long.join("\n"),
    env: { LC_ALL: "C" },
    reject: false,
  });
  for (const file of stdout.split("\0").filter(Boolean)) {
    const bytes = await readFile(file, "latin1");
    await writeFile(
      file,
      long.reduce((kept, secret) => kept.replaceAll(secret, "x".repeat(secret.length)), bytes),
      "latin1",
    );
  }
}
