import { chmodSync, existsSync, readdirSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { editTools } from "../../src/models/edit-tools.ts";
import { createRepo, emptied, tempDir } from "../support/repo.ts";
import { sandboxed } from "../support/sandbox.ts";
import { inWorkspace, setEnv } from "../support/workspace.ts";

for (const sandbox of [true, false]) {
  describe.skipIf(sandbox && !sandboxed)(sandbox ? "in the sandbox" : "with no sandbox", () => {
    const open = (repo, settings, use) => inWorkspace(repo, { checks: "exit 0", order: { sandbox }, ...settings }, use);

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

    test("a failed set-up shows its output, and leaves nothing", async () => {
      const [repo, TMPDIR] = [createRepo(), tempDir()];
      setEnv();
      vi.stubEnv("TMPDIR", TMPDIR);
      await expect(open(repo, { setup: "echo no registry; exit 7" })).rejects.toThrow(/exited 7\.\nno registry/);
      await emptied(TMPDIR);
    });

    test.each([[[]], ["true"]])("with the set-up %j, the commands' git finds the head, unedited", async (setup) => {
      const repo = createRepo({ "a.txt": "a", "kept.txt": "kept" });
      const head = repo.commit({ "a.txt": "b" });
      const command = "git diff-index --exit-code HEAD && git rev-parse HEAD && cat a.txt";
      expect(await open(repo, { head, setup }, ({ run }) => run(command))).toMatchObject({ output: `${head}\nb` });
    });

    test("a sibling has none of the original's edits, and is gone when its work ends", async () => {
      await open(createRepo({ "a.txt": "a", "b.txt": "b" }), {}, async ({ run, withSibling, installed }) => {
        await run("cp -p a.txt old; printf x > a.txt; touch -r old a.txt; rm b.txt");
        const head = (await run("git rev-parse HEAD")).output;
        const [dir, { output }] = await withSibling(head, async (own) => [own.installed.dir, await own.run("cat *")]);
        expect([output, existsSync(dir), existsSync(installed.dir)]).toEqual(["ab", false, true]);
      });
    });

    test("read-only folders are cleared away", async () => {
      const command = "cd; mkdir cache; touch cache/file; chmod -w cache; pwd";
      const { output } = await open(createRepo(), {}, ({ run }) => run(command));
      expect(output).toMatch(/home-\w+$/);
      await expect.poll(() => existsSync(output), { timeout: 120_000 }).toBe(false);
    });
  });
}

describe.skipIf(!sandboxed)("what a builder leaves", () => {
  const checks = "exit 0";

  test("modes, moves and deletions reach the tree, and junk does not", async () => {
    const repo = createRepo({ "run.sh": "a", "old.sh": "b", "gone.js": "" });
    for (const name of ["run.sh", "old.sh"]) chmodSync(repo.path(name), 0o755);
    repo.base = repo.commit();
    const tree = await inWorkspace(repo, { checks }, async (workspace) => {
      const { write, run } = Object.fromEntries(editTools(workspace).map((tool) => [tool.name, tool.run]));
      await write({ path: "run.sh", content: "changed" });
      await write({ path: "sample.log", content: "a fixture" });
      const junk = "mkdir -p a/__pycache__; touch a/__pycache__/b.pyc debug.log run.sh.orig; cp /bin/sh program";
      const said = await run({ command: `mv old.sh new.sh; rm gone.js; ${junk}` });
      expect(said).toContain("committed unless you delete them: new.sh]");
      return workspace.writeTree();
    });
    expect(repo.git("ls-tree", "-r", "--format=%(objectmode) %(path)", tree).split("\n")).toEqual([
      "100755 new.sh",
      "100755 run.sh",
      "100644 sample.log",
    ]);
  });

  test("nothing in it makes our git calls run a program, or remove a file outside", async () => {
    const [marks, outside] = [tempDir(), tempDir()];
    const repo = createRepo({ "a.txt": "a", "folder/kept.txt": "" });
    repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.base},module`);
    repo.git("commit", "--message=Add a submodule");
    repo.base = repo.git("rev-parse", "HEAD");
    const filter = `[filter "tidy"]\nclean = touch ${marks}/clean\nsmudge = touch ${marks}/smudge\n`;
    repo.write({ [`${setEnv({ PATH: `.:${process.env.PATH}` })}/.gitconfig`]: filter, [`${outside}/made.txt`]: "" });
    repo.write({ ".git/config": repo.read(".git/config") + filter });
    await inWorkspace(repo, { checks }, async ({ run, files, writeTree, reset }) => {
      await files.write("folder/made.txt", "");
      const planted = await run(`set -e; git init -q module; git init -q nested
        for dir in . module nested; do
          echo '* filter=tidy' > $dir/.gitattributes; echo b > $dir/a.txt
          git -C $dir config core.fsmonitor 'touch ${marks}/monitor'
          git -C $dir config filter.tidy.clean 'touch ${marks}/own'
        done
        printf '#!/bin/sh\\ntouch ${marks}/path' > git; chmod +x git
        rm -r folder; ln -s ${outside} folder`);
      expect(planted.exitCode).toBe(0);
      await files.search("b");
      expect(repo.git("show", `${await writeTree()}:a.txt`)).toBe("b");
      await reset();
      expect(repo.git("diff", "--name-status", "HEAD", await writeTree())).toBe("");
    });
    expect([readdirSync(marks), readdirSync(outside)]).toEqual([[], ["made.txt"]]);
  });

  test("a written file that git ignores is dropped by a reset", async () => {
    await inWorkspace(createRepo({ ".gitignore": "*.env" }), { checks }, async ({ files, reset }) => {
      await files.write("[a] b.env", "written");
      await reset();
      expect(await files.read("[a] b.env")).toBeUndefined();
    });
  });

  test("a partial clone gets the files that it lacks", async () => {
    const origin = createRepo({ "a.txt": "a" });
    origin.git("config", "uploadpack.allowFilter", "true");
    const clone = { dir: tempDir(), base: origin.base };
    origin.git("clone", "--bare", "--filter=blob:none", `file://${origin.dir}`, clone.dir);
    expect(await inWorkspace(clone, { checks }, ({ files }) => files.read("a.txt"))).toBe("a");
  });
});
