import fc from "fast-check";
import { expect, test } from "vitest";
import { renderDiff, toPackets } from "../../src/phases/review/packets.ts";
import { cutIntoPieces } from "../../src/phases/review/pieces.ts";
import { readChange } from "../../src/repo/change.ts";
import { commitFiles } from "../../src/repo/tree.ts";
import { createRepo } from "../support/repo.ts";
import { claim, fn, raising, startReview, states } from "./support.ts";

const manyFiles = (files, word) =>
  Object.fromEntries(
    Array.from({ length: files }, (_, file) => [
      `${["src", "test", "docs"][file % 3]}/part${file}.${file % 3 === 2 ? "md" : "js"}`,
      Array.from(
        { length: 25 },
        (_, line) => `const ${word}_${file}_${line} = compute(${line}, "some more text");\n`,
      ).join(""),
    ]),
  );

test("every line of a 184-file, 9,200-line change reaches a reviewer", async () => {
  const { review } = await startReview(manyFiles(184, "old"), manyFiles(184, "new"));
  const { prompts, status } = await review("--tier", "low");
  expect(status).toBe("complete");
  expect(new Set(prompts.match(/^(-const old|\+const new)_\d+_\d+/gm)).size).toBe(9200);
});

test("packets hold each changed line once, in order and at its own number, whatever their size", async () => {
  const repo = createRepo();
  const text = fc
    .array(fc.constantFrom("", "}", "function f() {", "  g();", "x = 1;", "y".repeat(90)), {
      maxLength: 150,
      size: "max",
    })
    .map((lines) => `${lines.join("\n")}\n`);
  const property = fc.asyncProperty(text, text, fc.integer({ min: 400, max: 9000 }), async (before, after, size) => {
    const [base, head] = [repo.commit({ "a.js": before }), repo.commit({ "a.js": after })];
    const files = await readChange(repo, base, head);
    const packets = toPackets(await cutIntoPieces(files, commitFiles(repo, head), size / 2), size);
    const changed = [];
    let line = 0;
    for (const row of packets.flatMap((packet) => renderDiff(packet, size).text.split("\n").slice(1, -1))) {
      if (row.startsWith("@@")) line = Number(row.split(" ")[1]);
      else if (row[0] !== "-") expect(row.slice(1)).toBe(after.split("\n")[line++ - 1]);
      if (/^[+-]/.test(row)) changed.push(row);
    }
    expect(changed).toEqual(
      files.flatMap(({ hunks }) =>
        hunks.flatMap(({ lines }) => lines.filter(({ sign }) => sign !== " ").map(({ sign, text }) => sign + text)),
      ),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("what the budget cannot cover is named, is never clean, and is all that the next run reads", async () => {
  const { repo, review } = await startReview(
    { ".github/pullproof.yml": "budget:\n  reviewTokens: 60000\n" },
    manyFiles(180, "new"),
  );
  const first = await review("--tier", "low");
  const unread = first.files.filter(({ state }) => state === "unread");
  expect([first.exitCode, first.status]).toEqual([3, "partial"]);
  expect(unread[0].reason).toContain("budget");
  expect(states(first)["src/part0.js"]).toBe("reviewed");

  repo.write({ ".git/more.yml": "{}" });
  const second = await review("--tier", "low", "--config", ".git/more.yml");
  expect(second.exitCode).toBe(0);
  expect(second.files.filter(({ state }) => state === "reviewed").map(({ path }) => path)).toEqual(
    unread.map(({ path }) => path),
  );
});

test.each([
  ["a change past the size limit", { "a.txt": "x\n".repeat(250_001) }, /at most 250,000 lines.*review\.ignore/],
  ["a line longer than a model can take", { "a.txt": "x ".repeat(50_000) }, /too long/],
])("%s is refused, with no request", async (_name, change, message) => {
  const { exitCode, error, asked, files } = await (await startReview({}, change)).review();
  expect([exitCode, asked, files[0].state]).toEqual([3, [], "unread"]);
  expect(error).toMatch(message);
});

test("--estimate spends nothing, is near the real input, and knows what can be reused", async () => {
  const { review } = await startReview({}, manyFiles(60, "new"));
  const { least, likely, asked, exitCode } = await review("--estimate");
  const { spend } = await review();
  expect([exitCode, asked, least.requests]).toEqual([0, [], spend.requests]);
  expect(least.inputTokens / spend.inputTokens).toBeCloseTo(1, 0);
  expect(likely.inputTokens).toBeGreaterThan(least.inputTokens);
  expect((await review("--estimate")).likely.requests).toBe(0);
});

test("--all scans the tree, and a committed baseline leaves only new findings", async () => {
  const reviewer = raising(claim("a.js", "  return value.x;"), claim("b.js", "  return value.y;"));
  const { repo, review } = await startReview({ "a.js": fn("alpha", "return value.x;") }, {}, { reviewer });
  expect((await review("--all")).exitCode).toBe(1);
  expect((await review("--all", "--update-baseline")).exitCode).toBe(0);
  repo.commit({ "a.js": `// Moved down.\n${repo.read("a.js")}`, "b.js": fn("bravo", "return value.y;") });
  expect(await review("--all")).toMatchObject({ findings: [{ path: "b.js" }], dropped: { baselined: 1 } });

  // A change cannot accept its own findings.
  await review("--all", "--update-baseline");
  expect(await review()).toMatchObject({ exitCode: 1, findings: [{ path: "b.js" }] });
  repo.write({ ".github/pullproof-baseline.json": "<<<<<<<" });
  expect(await review("--all")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("damaged") });
});

test("a change is read beside a very long line, on its way to an ignored folder, and in a submodule's place", async () => {
  const long = `${"x ".repeat(50_000)}\n`;
  const base = { "a.txt": long, "b.js": fn("bravo", "1;"), ".github/pullproof.yml": "review: { ignore: old/ }" };
  const { repo, review } = await startReview(base, {});
  repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.base},module`);
  repo.git("commit", "--message=Add a submodule");
  repo.write({ "a.txt": `${long}short\n`, "b.js": null, "old/b.js": base["b.js"], module: "run\n" });
  expect(states(await review("--base", "HEAD"))).toEqual({
    "a.txt": "reviewed",
    module: "reviewed",
    "old/b.js": "reviewed",
  });
});
