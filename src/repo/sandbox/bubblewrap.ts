import { execa } from "execa";
import type { Backend } from "./backend.ts";
import { withRelay } from "./relay.ts";
import { visiblePaths } from "./visible.ts";

const readOnly = (name: string) => ["--ro-bind-try", name, name];

const closed = () => [
  ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
  ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
  ...visiblePaths().flatMap(readOnly),
];

export const bubblewrap: Backend = {
  remaps: true,
  async problem() {
    const { failed, code, stderr } = await execa("bwrap", [...closed(), "/bin/sh", "-c", ":"], { reject: false });
    if (!failed) return undefined;
    return code === "ENOENT"
      ? 'bubblewrap is not installed. On Linux, install it ("apt install bubblewrap")'
      : `bubblewrap cannot start (${stderr}). On Ubuntu, run "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"`;
  },
  confine: ({ dir, seenAt, home, readable, hidden, network, ports }, script, run) =>
    withRelay(ports, script, (relayed, sockets) =>
      run([
        "bwrap",
        ...closed(),
        ...(network ? ["--share-net"] : []),
        ...[...readable, ...sockets].flatMap(readOnly),
        ...hidden.flatMap((file) => ["--dev-bind", "/dev/null", file]),
        ...["--bind", dir, seenAt, "--bind", home, home],
        ...["/bin/sh", "-c", relayed],
      ]),
    ),
};
