import path from "node:path";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { execa } from "execa";
import { messageOf } from "../../core/errors.ts";
import { shellQuote } from "../../core/text.ts";
import { withTempDir } from "../cleanup.ts";
import type { Backend, Confinement } from "./backend.ts";
import { withRelay } from "./relay.ts";
import { visiblePaths } from "./visible.ts";

const isMac = process.platform === "darwin";

/** The library lets every command write here, and they would be shared between runs. */
const SHARED_FOLDERS = ["/tmp/claude", "/private/tmp/claude"];

// It is never initialised, so it starts no proxy. The relay needs Unix sockets, and on Linux no others can be seen.
SandboxManager.updateConfig({
  network: { allowAllUnixSockets: !isMac },
  filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
} as unknown as SandboxRuntimeConfig);

/** The library can only open all of the loopback, so single ports go straight into its Seatbelt profile. */
export function amendProfile(command: string, { network, ports }: Pick<Confinement, "network" | "ports">): string {
  const rules = network
    ? ['(allow mach-lookup (global-name "com.apple.trustd.agent"))']
    : [
        '(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.securityd.xpc"))',
        ...ports.flatMap((port) => [
          `(allow network-outbound (remote ip "localhost:${port}"))`,
          `(allow network-bind network-inbound (local ip "localhost:${port}"))`,
        ]),
      ];
  // These are links into /private. A rule on what they hold would open far more.
  const links = '(allow file-read-metadata (literal "/etc") (literal "/var") (literal "/tmp"))';
  return command.replace("; File write", [...rules, links, "$&"].join("\n"));
}

async function wrap({ dir, home, readable, hidden, network }: Confinement, script: string): Promise<string> {
  const temp = path.join(home, "tmp");
  return SandboxManager.wrapWithSandbox(
    `mkdir -p ${shellQuote(temp)}; export TMPDIR=${shellQuote(temp)}; ${script}`,
    "/bin/sh",
    {
      ...(network ? {} : { network: { allowedDomains: [], deniedDomains: [] } }),
      filesystem: {
        denyRead: ["/", ...hidden],
        allowRead: [...visiblePaths(), ...(isMac ? ["/dev"] : []), ...readable, dir, home],
        allowWrite: [dir, home],
        denyWrite: SHARED_FOLDERS,
      },
    },
  );
}

/** Seatbelt on macOS. It also runs on Linux, which lets one suite hold both backends to the same rules. */
export const runtime: Backend = {
  remaps: false,
  problem: () =>
    withTempDir(async (home) => {
      const nothing = { dir: home, seenAt: home, home, readable: [], hidden: [], network: false, ports: [] };
      await runtime.confine(nothing, ":", ([program = "", ...args]) => execa(program, args));
      return undefined;
    }).catch((error) => `sandbox-runtime cannot start (${error.stderr || messageOf(error)})`),
  async confine(confinement, script, run) {
    if (isMac) return run(["/bin/sh", "-c", amendProfile(await wrap(confinement, script), confinement)]);
    return withRelay(confinement.ports, script, async (relayed, sockets) => {
      const readable = [...confinement.readable, ...sockets];
      return run(["/bin/sh", "-c", await wrap({ ...confinement, readable }, relayed)]).finally(() =>
        SandboxManager.cleanupAfterCommand(),
      );
    });
  },
};
