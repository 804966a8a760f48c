import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { globSync } from "tinyglobby";

const under = (root: string, names: string) => names.split(/\s+/).map((name) => path.join(root, name));
const HOMEBREW = "bin opt lib share include Cellar etc/openssl@3 etc/ca-certificates";

const SYSTEM = [
  ...under("/", "usr bin sbin lib lib32 lib64 nix/store opt/hostedtoolcache"),
  ...under("/etc", "alternatives ld.so.cache passwd group hosts nsswitch.conf localtime os-release services protocols"),
  ...under(
    "/etc",
    "mime.types resolv.conf ssl/certs ssl/openssl.cnf pki/tls/certs pki/ca-trust maven/m2.conf maven/logging",
  ),
  ...under("/", "System/Library System/Cryptexes System/Volumes/Preboot Applications/Xcode.app"),
  ...under("/Library", "Apple Developer Frameworks Java"),
  ...under("/private", "etc/hosts etc/ssl var/select var/db/timezone var/db/xcode_select_link var/run/resolv.conf"),
  ...under("/opt/homebrew", HOMEBREW),
  ...under("/home/linuxbrew/.linuxbrew", HOMEBREW),
];

/** A folder that holds one of these is one toolchain and nothing else: Go, a JDK, or a Python environment. */
const WHOLE_TOOLCHAIN = ["pkg/tool", "release", "pyvenv.cfg"];

/** What any other keeps beside its `bin` or `shims`. Its whole folder can hold credentials, as ~/.cargo does. */
const TOOLCHAIN_PARTS =
  "bin lib lib64 libexec include boot conf/logging versions version installs plugins pyenv.d rbenv.d";

/** They say where a toolchain is, or which version of it to use. */
const TOOLCHAIN_VARIABLES = ["JAVA_HOME", "GOROOT", "PYENV_ROOT", "PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN"];

/** Registry settings that lie among the system's programs. */
export const SYSTEM_SETTINGS = ["/usr/etc/npmrc", "/usr/local/etc/npmrc"];

const rustupHome = () => process.env.RUSTUP_HOME ?? path.join(homedir(), ".rustup");

/** A relative entry would find programs among the repository's files. */
export function hostPath(): string[] {
  const entries = [...(process.env.PATH ?? "").split(path.delimiter), path.dirname(process.execPath)];
  return entries.filter((folder) => path.isAbsolute(folder));
}

export function toolchainEnv(): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(TOOLCHAIN_VARIABLES.map((name) => [name, process.env[name]])),
    RUSTUP_HOME: rustupHome(),
  };
}

/** pipx and its like put links on the path, to programs that are installed elsewhere. */
function linkedBins(folder: string): string[] {
  const programs = globSync("*", { cwd: folder, absolute: true }).map((program) => realpathSync(program));
  return [...new Set(programs.map(path.dirname))].filter((target) => path.basename(target) === "bin");
}

/** All that a command can read besides its own folders. */
export function visiblePaths(): string[] {
  const holdsHome = (folder: string) => !path.relative(folder, homedir()).startsWith("..");
  const isSystem = (folder: string) => SYSTEM.some((root) => `${folder}/`.startsWith(`${root}/`));
  const homes = [process.env.JAVA_HOME, process.env.GOROOT].flatMap((home) => (home ? [path.join(home, "bin")] : []));
  const toolchains = [...hostPath(), ...homes]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => [folder, realpathSync(folder), ...(isSystem(folder) ? [] : linkedBins(folder))])
    .filter((folder) => !holdsHome(folder) && !isSystem(folder))
    .flatMap((folder) => {
      const parent = path.dirname(folder);
      if (!/^(bin|shims)$/.test(path.basename(folder)) || holdsHome(parent)) return [folder];
      const isWhole = WHOLE_TOOLCHAIN.some((marker) => existsSync(path.join(parent, marker)));
      return isWhole ? [parent] : [folder, ...under(parent, TOOLCHAIN_PARTS)];
    });
  const java = globSync("java-*", {
    cwd: "/etc",
    onlyDirectories: true,
    absolute: true,
    expandDirectories: false,
    deep: 0,
  });
  const all = [...new Set([...SYSTEM, ...java, ...toolchains, ...under(rustupHome(), "toolchains settings.toml")])];
  return all.filter((name) => existsSync(name) && !all.some((outer) => outer !== name && name.startsWith(`${outer}/`)));
}
