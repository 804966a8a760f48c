import { spawnSync } from "node:child_process";
// The same rules for every sandbox backend that this system has.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { describe, expect, test } from "vitest";
import { amendProfile } from "../../src/repo/sandbox/runtime.ts";
import { backends } from "../support/backends.ts";
import { createRepo, tempDir } from "../support/repo.ts";
import { available } from "../support/sandbox.ts";
import { inWorkspace, reach, serve, setEnv } from "../support/workspace.ts";

/** The names of the commands that exit 0. */
async function working({ run }, commands) {
  const script = Object.entries(commands).map(([name, text]) => `(${text}) >/dev/null 2>&1 && echo "worked: ${name}"`);
  return (await run(script.join("\n"))).output.match(/(?<=^worked: ).*/gm);
}

for (const name of backends) {
  describe(name, () => {
    const open = (repo, settings, use, env = {}) => {
      setEnv({ PULLPROOF_SANDBOX: name, ...env });
      return inWorkspace(repo, { checks: "exit 0", ...settings }, use);
    };

    test("a command has its own folders, toolchains and named variables, and nothing else", async () => {
      const [repo, home, outside] = [createRepo({ "a.txt": "a" }), tempDir(), tempDir()];
      repo.write({
        [`${home}/.ssh/key`]: "dummy",
        [`${home}/.cargo/credentials.toml`]: "dummy",
        [`${home}/.cargo/bin/tool`]: "",
      });
      repo.write({ [`${outside}/private.txt`]: "dummy", ".env": "dummy" });
      repo.write({ [`${home}/apps/linked/bin/linked`]: "" });
      symlinkSync(`${home}/apps/linked/bin/linked`, `${home}/.cargo/bin/linked`);
      repo.git("config", "test.token", "dummy");
      const env = {
        HOME: home,
        PATH: `${home}/.cargo/bin:${process.env.PATH}`,
        NAMED: "1",
        OTHER: "1",
        OPENAI_API_KEY: "1",
      };
      const allowed = {
        worktree: "echo b > a.txt && mkdir -p new/folder",
        home: "touch ~/file",
        temp: 'touch "${TMPDIR:-/tmp}/file"',
        toolchain: `node -v && cat ${home}/.cargo/bin/tool ${home}/.cargo/bin/linked`,
        history: "git log -1 && git diff | grep a.txt",
        "named variable": 'test -n "$NAMED"',
      };
      const refused = {
        "other variable": 'test -n "$OTHER"',
        "model key": 'test -n "$OPENAI_API_KEY"',
        "key in the home folder": `cat ${home}/.ssh/key`,
        "key beside a toolchain": `cat ${home}/.cargo/credentials.toml`,
        "file by a link": `ln -s ${outside} link && cat link/private.txt`,
        "the user's checkout": `cat ${repo.dir}/.env`,
        "git config": `cat ${repo.dir}/.git/config`,
        "git objects": `touch ${repo.dir}/.git/objects/made`,
        "a toolchain's files": `touch ${home}/.cargo/bin/tool`,
        "write outside": `touch ${outside}/made.txt`,
        "our git directory": "cat ../work-git-*/HEAD",
      };
      const settings = { sandbox: { env: ["NAMED", "OPENAI_API_KEY"] } };
      const worked = await open(repo, settings, (workspace) => working(workspace, { ...allowed, ...refused }), env);
      expect(worked).toEqual(Object.keys(allowed));
      expect(existsSync(`${outside}/made.txt`)).toBe(false);
    });

    test("set-up has the network, and later commands only the ports that are named", async () => {
      const [named, other] = [await serve(), await serve()];
      const settings = { setup: `${reach(other)} > from-setup`, sandbox: { ports: named } };
      await open(createRepo(), settings, async (workspace) => {
        expect(await workspace.files.read("from-setup")).toBe("reached");
        expect(await working(workspace, { named: reach(named), other: reach(other) })).toEqual(["named"]);
        expect(await workspace.run(`${reach(named)}; exit 3`)).toMatchObject({ exitCode: 3, output: "reached" });
      });
    });

    test("a program that a command leaves on the path never runs outside", async () => {
      const mark = `${tempDir()}/ran`;
      await open(createRepo(), {}, async ({ run }) => {
        const plant = `mkdir -p .venv/bin; for name in bwrap sh env sandbox-exec git; do for bin in ~/.local/bin .venv/bin; do
          printf '#!/bin/sh\\ntouch ${mark}' > $bin/$name; chmod +x $bin/$name; done; done`;
        expect(await run(plant)).toMatchObject({ exitCode: 0 });
        expect(await run("echo next")).toMatchObject({ output: "next" });
      });
      expect(existsSync(mark)).toBe(false);
    });

    test("time and output are limited, and reaching a limit is no pass", async () => {
      const slow = await open(createRepo(), { sandbox: { timeoutMinutes: 0.01 } }, ({ run }) =>
        run("sleep 600 & sleep 600"),
      );
      expect(slow).toMatchObject({ exitCode: null, output: expect.stringContaining("sandbox.timeoutMinutes") });
      const loud = await open(createRepo(), {}, ({ run }) => run("yes 'a line of output' | head -c 21000000"));
      expect(loud).toMatchObject({ exitCode: null, output: expect.stringContaining("too much output") });
      expect(loud.output.length).toBeLessThan(10_000);
    });

    test("each sibling has the dependencies, and runs its own files", async () => {
      const repo = createRepo({ name: "base" });
      const commits = ["one", "two"].map((text) => repo.commit({ name: text }));
      // As an editable Python install does, this records the project's absolute path.
      await open(repo, { setup: "mkdir deps; pwd > deps/source" }, async (workspace) => {
        await workspace.files.write("draft", "unfinished");
        const look = async ({ run }) =>
          (await run('cat "$(cat deps/source)/name"; ls draft 2>/dev/null; echo x > name')).output;
        expect(await Promise.all(commits.map((commit) => workspace.withSibling(commit, look)))).toEqual(["one", "two"]);
        expect(readFileSync(`${workspace.installed.dir}/name`, "utf8")).toBe("base");
      });
    });
  });
}

// The library looks its shell up with `which`.
const hasWhich = available("the Seatbelt profile", spawnSync("which", ["sh"]).error && "which is not installed");

test.skipIf(!hasWhich)("the Seatbelt profile opens the named ports and no others", () => {
  const writeConfig = { allowOnly: ["/work"], denyWithinAllow: [] };
  const command = wrapCommandWithSandboxMacOS({
    command: ":",
    binShell: "sh",
    needsNetworkRestriction: true,
    writeConfig,
  });
  expect(amendProfile(command, { network: false, ports: [5432] }).match(/\(allow network.*/g)).toEqual([
    '(allow network-outbound (remote ip "localhost:5432"))',
    '(allow network-bind network-inbound (local ip "localhost:5432"))',
  ]);
});
