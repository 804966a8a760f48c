// A real PostgreSQL on loopback, in a temporary folder, until the test ends.
import { once } from "node:events";
import { chownSync } from "node:fs";
import { createServer } from "node:net";
import { execa, execaSync } from "execa";
import { globSync } from "tinyglobby";
import { onTestFinished } from "vitest";
import { tempDir } from "./repo.ts";

export const [postgresBin] = globSync("*/bin/initdb", { cwd: "/usr/lib/postgresql", absolute: true }).map((file) =>
  file.replace(/\/initdb$/, ""),
);

export async function startPostgres() {
  const cwd = tempDir();
  // It refuses to run as root.
  const id = (flag) => Number(execaSync("id", [flag, "nobody"]).stdout);
  const owner = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (owner) chownSync(cwd, owner.uid, owner.gid);
  const run = (program, ...args) => execa(`${postgresBin}/${program}`, ["-D", "data", ...args], { cwd, ...owner });

  await run("initdb", "--username=depot", "--auth=trust", "--no-sync", "--no-locale");
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  await run("pg_ctl", "start", "--log=log", `--options=-h 127.0.0.1 -p ${port} -k ${cwd}`);
  onTestFinished(() => run("pg_ctl", "stop", "--mode=immediate"));
  return port;
}
