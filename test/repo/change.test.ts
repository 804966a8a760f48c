import { chmodSync, symlinkSync, utimesSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf } from "../../src/core/diff.ts";
import { readChange } from "../../src/repo/change.ts";
import { snapshotWorkingTree } from "../../src/repo/commits.ts";
import { createRepo } from "../support/repo.ts";

const texts = (file, sign) => linesOf(file, sign).map(({ text }) => text);

test("each kind of change keeps its own lines", async () => {
  const long = "one\ntwo\nthree\nfour\nfive\n";
  const repo = createRepo({ "a-link": "was a file\n", "b-mode": "run\n", "c-old": long, "d-gone": "gone\n" });
  repo.write({ "a-link": null, "c-old": null, "c-new": `${long}six\n`, "d-gone": null, "e-empty": "" });
  repo.write({ "f-binary": Buffer.from([0, 1]), "h-crlf": "last\r\n" });
  symlinkSync("target", repo.path("a-link"));
  chmodSync(repo.path("b-mode"), 0o755);
  repo.git("add", "--all");
  repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.base},g-module`);

  const files = await readChange(repo, repo.base, repo.git("write-tree"));
  expect(files.map((file) => ({ ...file, removed: texts(file, "-"), added: texts(file, "+") }))).toMatchObject([
    { path: "a-link", modeChange: "100644 to 120000", removed: ["was a file"], added: ["target"] },
    { path: "b-mode", modeChange: "100644 to 100755", hunks: [] },
    { path: "c-new", oldPath: "c-old", status: "renamed", added: ["six"] },
    { path: "d-gone", status: "deleted", removed: ["gone"] },
    { path: "e-empty", status: "added", hunks: [] },
    { path: "f-binary", opaque: "binary" },
    { path: "g-module", opaque: "submodule" },
    { path: "h-crlf", added: ["last"] },
  ]);
});

test("line numbers and counts agree with git, for lines that look like a diff's own", async () => {
  const tricky = ["", "a", "b", "diff --git a/x b/x", "@@ -1 +1 @@", "++ b/x", "-- a/x", "\\ No newline", "é\u2028"];
  const text = fc
    .array(fc.constantFrom(...tricky, "Binary files a and b differ"), { maxLength: 30, size: "max" })
    .map((lines) => lines.join("\n"));
  const pairs = fc.sample(fc.tuple(text, text), { seed: 1, numRuns: 200 });
  const side = (which) => Object.fromEntries(pairs.map((pair, index) => [`file${index}`, pair[which]]));
  const repo = createRepo(side(0));
  const head = repo.commit(side(1));

  const files = await readChange(repo, repo.base, head);
  const counts = files.map((file) => `${texts(file, "+").length}\t${texts(file, "-").length}\t${file.path}`);
  expect(counts.join("\n")).toBe(repo.git("diff", "--numstat", repo.base, head));
  for (const { path, hunks } of files) {
    const shown = hunks.flatMap(({ lines }) => lines).filter(({ sign }) => sign !== "-");
    const lines = repo.read(path).split("\n");
    expect(shown.map(({ text }) => text)).toEqual(shown.map(({ line }) => lines[line - 1]));
  }
});

test("a snapshot sees an edit of the same size, made in the moment that the index was written", async () => {
  const repo = createRepo();
  const backdate = (name) => utimesSync(repo.path(name), 1e9, 1e9);
  repo.git("config", "core.trustCtime", "false");
  repo.write({ file: "old" });
  backdate("file");
  const head = repo.commit();
  repo.write({ file: "new" });
  backdate("file");
  backdate(".git/index");
  expect(repo.git("show", `${await snapshotWorkingTree(repo, head)}:file`)).toBe("new");
});
