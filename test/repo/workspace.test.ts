import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { configSchema } from "../../src/core/config.ts";
import { withWorkspace } from "../../src/repo/workspace.ts";
import { createRepo } from "../support/repo.ts";
import { sandboxed } from "../support/sandbox.ts";

for (const sandbox of [true, false]) {
  describe.skipIf(sandbox && !sandboxed)(sandbox ? "in the sandbox" : "with no sandbox", () => {
    const open = (repo, settings, use) => {
      const config = configSchema.parse({ checks: "exit 0", ...settings });
      return withWorkspace({ repo, base: repo.base, head: repo.base, config, sandbox, log() {} }, use);
    };

    test("the tree holds the builder's work, and nothing that set-up or the checks left", async () => {
      const repo = createRepo({ "old.js": "old", "kept.js": "kept", folder: "a file" });
      const settings = { setup: "mkdir deps out; touch deps/lib.js", checks: "touch coverage.txt report.txt" };
      const tree = await open(repo, settings, async ({ files, run, runCheck, project, writeTree }) => {
        await runCheck(project.checks[0]);
        await run("mv old.js new.js; rm folder; git init --quiet nested; touch nested/file");
        for (const name of ["./out/page.js", "report.txt", "folder/a.js"]) await files.write(name, "written");
        await files.write(".gitignore", "deps\n");
        return writeTree();
      });
      const names = repo.git("ls-tree", "-r", "--name-only", tree).split("\n");
      expect(names).toEqual([".gitignore", "folder/a.js", "kept.js", "new.js", "out/page.js", "report.txt"]);
    });

    test("a command and its children are stopped at the time limit, which is no pass", async () => {
      const settings = { checks: "sleep 600 & sleep 600", sandbox: { timeoutMinutes: 0.005 } };
      expect(await open(createRepo(), settings, ({ runCheck, project }) => runCheck(project.checks[0]))).toMatchObject({
        exitCode: null,
        output: expect.stringContaining("sandbox.timeoutMinutes"),
      });
    });

    test("a failed set-up shows its output, and leaves no worktree", async () => {
      const repo = createRepo();
      await expect(open(repo, { setup: "echo no registry; exit 7" })).rejects.toThrow(/exited 7\.\nno registry/);
      expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
    });

    test("read-only folders are cleared away", async () => {
      const command = "cd; mkdir cache; touch cache/file; chmod -w cache; pwd";
      const { output } = await open(createRepo(), {}, ({ run }) => run(command));
      expect(output).toMatch(/home-\w+$/);
      expect(existsSync(output)).toBe(false);
    });
  });
}
