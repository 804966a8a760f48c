import { homedir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import { UserError } from "../core/errors.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/opt/hostedtoolcache"];
const SETTINGS = [
  "alternatives",
  "ld.so.cache",
  "passwd",
  "group",
  "hosts",
  "nsswitch.conf",
  "localtime",
  "os-release",
];
const NETWORK_SETTINGS = ["resolv.conf", "ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"];

/** What a toolchain keeps beside its `bin`. Its whole folder can hold credentials, as ~/.cargo does. */
const TOOLCHAIN_PARTS = ["lib", "lib64", "libexec", "include", "conf", "versions", "version"];

export interface Mounts {
  writable: string[];
  readable: string[];
  /** Files under a readable folder that must appear empty. */
  hidden: string[];
}

export function bubblewrapArgs({ writable, readable, hidden }: Mounts, network: boolean): string[] {
  const settings = [...SETTINGS, ...NETWORK_SETTINGS].map((name) => `/etc/${name}`);
  const bind = (flag: string) => (folder: string) => [flag, folder, folder];
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...(network ? ["--share-net"] : []),
    ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
    ...[...SYSTEM, ...settings, ...toolchains()].flatMap(bind("--ro-bind-try")),
    ...writable.flatMap(bind("--bind")),
    ...readable.flatMap(bind("--ro-bind-try")),
    ...hidden.flatMap((file) => ["--dev-bind", "/dev/null", file]),
  ];
}

function toolchains(): string[] {
  const holdsHome = (folder: string) => !path.relative(folder, homedir()).startsWith("..");
  const onPath = [path.dirname(process.execPath), ...(process.env.PATH ?? "").split(path.delimiter)];
  const folders = onPath
    .filter((folder) => path.isAbsolute(folder) && !holdsHome(folder))
    .filter((folder) => !SYSTEM.some((root) => `${folder}/`.startsWith(`${root}/`)))
    .flatMap((folder) => {
      const parent = path.dirname(folder);
      const isToolchain = path.basename(folder) === "bin" && !holdsHome(parent);
      return [folder, ...(isToolchain ? TOOLCHAIN_PARTS.map((part) => path.join(parent, part)) : [])];
    });
  return [...new Set(folders)];
}

/** Why the sandbox cannot run here, if it cannot. */
export async function sandboxProblem(): Promise<string | undefined> {
  const args = [...bubblewrapArgs({ writable: [], readable: [], hidden: [] }, false), "/bin/sh", "-c", ":"];
  const { failed, code, stderr } = await execa("bwrap", args, { reject: false });
  if (!failed) return undefined;
  return code === "ENOENT"
    ? 'bubblewrap is not installed. On Linux, install it ("apt install bubblewrap")'
    : `bubblewrap cannot start (${stderr}). On Ubuntu, run "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"`;
}

export async function requireSandbox(): Promise<void> {
  const problem = await sandboxProblem();
  if (!problem) return;
  throw new UserError(
    `The project's code runs only in a sandbox, and ${problem}. To run it with your own rights, pass --no-sandbox (the Action's input is "sandbox: false").`,
  );
}
