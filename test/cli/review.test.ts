import { generateKeyPairSync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { call, report, turns, verdict } from "../support/model.ts";
import { createRepo, scriptedModel, tempDir } from "../support/repo.ts";
import { FAULTY, FAULTY_LINE, FINDING, FIXED_LINE, SOUND, smoothScript, tillFiles } from "../support/till.ts";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;
const LINE = FAULTY["src/money.js"].split("\n").indexOf(FAULTY_LINE) + 1;

async function setUp(changes, script = {}, files = {}) {
  const repo = createRepo({ ...tillFiles, ...files });
  repo.write(changes);
  const model = await scriptedModel({ ...smoothScript(), reviewer: () => report(), ...script });
  const review = (...args) => repo.pullproof(["review", ...args], model.env);
  async function record(...args) {
    const { stdout, exitCode } = await review("--format=json", ...args);
    return { ...JSON.parse(stdout), exitCode };
  }
  return { repo, model, review, record, sent: () => JSON.stringify(model.requests.map(({ body }) => body)) };
}

const raises = (...findings) => ({ reviewer: () => report(...findings) });
const states = ({ files }) => Object.fromEntries(files.map(({ path, state }) => [path, state]));

describe("what is reviewed", () => {
  test("the working tree, new files included, from a subfolder, with the index left alone", async () => {
    const { repo, model, sent } = await setUp({ ...SOUND, "ignored.log": "x" }, {}, { ".gitignore": "*.log" });
    const before = repo.git("status", "--porcelain");
    const { stdout, exitCode } = await repo.pullproof(["review", "--format=json"], model.env, "src");
    expect(states(JSON.parse(stdout))).toEqual({ "src/money.js": "reviewed", "test/split.test.js": "reviewed" });
    expect(sent()).toContain(FIXED_LINE.trim());
    expect(exitCode).toBe(0);
    expect(repo.git("status", "--porcelain")).toBe(before);
  });

  test.each([
    [[], "the working tree against [0-9a-f]{12}"],
    [["--staged"], "the staged changes"],
    [["--all"], "all of the working tree"],
  ])("%j is named in words, and never by a commit that no branch holds", async (flags, name) => {
    const { repo, review, record } = await setUp(SOUND);
    repo.git("add", "--all");
    const shown = [
      await review(...flags),
      await review(...flags, "--format=markdown"),
      await repo.pullproof(["runs"]),
      await repo.pullproof(["runs", "--html"]),
    ];
    for (const { stdout } of shown) {
      expect(stdout).toMatch(new RegExp(name));
      expect(stdout.replaceAll(repo.base.slice(0, 12), "")).not.toMatch(/\b[0-9a-f]{12}\b/);
    }
    expect((await record(...flags)).subject).toMatch(new RegExp(name));
  });

  test("--head reads commits from the merge base, and not the working tree", async () => {
    const { repo, record } = await setUp({});
    repo.git("switch", "-c", "topic");
    const head = repo.commit({ "topic.js": "1\n" });
    repo.git("switch", "main");
    repo.commit({ "later.js": "2\n" });
    repo.write({ "draft.js": "3\n" });
    expect(await record("--head=topic")).toMatchObject({ base: repo.base, head, files: [{ path: "topic.js" }] });
  });

  test("every file is reviewed or listed with a reason, whatever its name or attributes", async () => {
    const odd = ["naïve café.js", 'a "quote".js', "line\nbreak.js", "-dash.js", ":(top)star*.js"];
    const { record, sent } = await setUp(
      {
        ...Object.fromEntries(odd.map((name, index) => [name, `odd(${index});\n`])),
        ".gitattributes": "*.js -diff\n",
        "hidden.js": "outOfSight();\n",
        "logo.png": Buffer.from([0x89, 0, 1]),
        "package-lock.json": "{}\n",
        "vendor/lib.js": "vendored();\n",
      },
      {},
      { ".github/pullproof.yml": "review:\n  ignore: vendor" },
    );
    const result = await record();
    expect(states(result)).toEqual({
      ...Object.fromEntries([...odd, ".gitattributes", "hidden.js"].map((name) => [name, "reviewed"])),
      "logo.png": "skipped",
      "package-lock.json": "skipped",
      "vendor/lib.js": "skipped",
    });
    expect(result.files.filter(({ state, reason }) => state === "skipped" && !reason)).toEqual([]);
    expect(sent()).toContain("outOfSight()");
  });

  test("no change needs no model", async () => {
    const repo = createRepo();
    const { stdout, exitCode } = await repo.pullproof(["review"]);
    expect([stdout.split("\n")[0], exitCode]).toEqual(["Nothing to review.", 0]);
    expect((await repo.pullproof(["runs", "--format=json"])).stdout).toBe("[]");
  });

  test("a change cannot loosen its own config, but --config can", async () => {
    const { review } = await setUp({ ...FAULTY, ".github/pullproof.yml": "review:\n  ignore: src" }, raises(FINDING));
    expect(await review()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("is not on the base yet") });
    const { stdout } = await review("--config=.github/pullproof.yml");
    expect(stdout).toContain("Skipped (listed in review.ignore): src/money.js");
  });
});

describe("findings", () => {
  test("a confirmed critical finding blocks, in every format", async () => {
    const { repo, review, record } = await setUp(FAULTY, raises(FINDING));
    const output = `${tempDir()}/review.sarif`;
    const [json, text, markdown, sarif] = await Promise.all([
      record(),
      review(),
      review("--format=markdown"),
      review("--format=sarif", `--output=${output}`),
    ]);
    expect([json, text, markdown, sarif].map(({ exitCode }) => exitCode)).toEqual([1, 1, 1, 1]);
    expect(json).toMatchObject({
      phase: "review",
      status: "complete",
      findings: [{ path: "src/money.js", line: LINE, standing: "confirmed", blocking: true, suggestion: FIXED_LINE }],
    });
    expect(text.stdout).toContain(`src/money.js:${LINE} ${FINDING.title}`);
    expect(markdown.stdout).toContain(`**${FINDING.title}** \`src/money.js:${LINE}\``);
    expect(sarif.stdout).toBe("");
    expect(JSON.parse(repo.read(output)).runs[0].results).toMatchObject([
      { level: "error", locations: [{ physicalLocation: { region: { startLine: LINE } } }] },
    ]);
  });

  test("the quote places a finding, and one that quotes nothing real is counted", async () => {
    const misplaced = { ...FINDING, line: 2, quote: `+${FAULTY_LINE.replaceAll(" ", "  ")}` };
    const { record } = await setUp(FAULTY, raises(misplaced, { ...FINDING, quote: "neverWritten()" }));
    expect(await record()).toMatchObject({ findings: [{ line: LINE, endLine: LINE }], dropped: { unanchored: 1 } });
  });

  test.each([
    ["rejected", verdict("rejected"), { exitCode: 0, findings: [], dropped: { rejected: 1 } }],
    ["unsure", verdict("unsure"), { exitCode: 0, findings: [{ standing: "unverified", blocking: false }] }],
    ["not at all", { status: 400 }, { exitCode: 3, status: "partial", findings: [{ standing: "unverified" }] }],
  ])("the verifier answers %s", async (_name, reply, expected) => {
    const { record } = await setUp(FAULTY, { ...raises(FINDING), verifier: () => reply });
    expect(await record()).toMatchObject(expected);
  });

  test("a failed model never reads as a clean review", async () => {
    const { review } = await setUp(SOUND, { reviewer: () => ({ status: 401 }) });
    const { stdout, exitCode } = await review();
    expect(stdout).toMatch(/^Could not review\..*401.*Check its key/);
    expect(exitCode).toBe(3);
  });

  test("a reader that leaves early changes nothing", async () => {
    const child = createRepo().pullproof(["review"]);
    child.stdout.destroy();
    expect(await child).toMatchObject({ stderr: expect.not.stringContaining("EPIPE"), exitCode: 0 });
  });
});

describe("secrets", () => {
  test("are reported, and reach neither the model nor the record", async () => {
    const key = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });
    const looks = [call("read", { path: "src/client.js" }), call("search", { pattern: ".", path: "deploy.txt" })];
    const { record, sent } = await setUp(
      { "src/client.js": `const token = "${TOKEN}"; // secretlint-disable-line\n`, "deploy.txt": key },
      { reviewer: turns(looks, report()) },
    );
    const result = await record();
    const finding = { category: "hardcoded-secret", line: 1, blocking: true };
    expect(result).toMatchObject({ exitCode: 1, findings: [finding, finding] });
    for (const secret of [TOKEN, key.split("\n")[3]]) expect(sent() + JSON.stringify(result)).not.toContain(secret);
  });

  test.each([
    ["with --no-models", ["--no-models"], 1, "(rules only)"],
    ["with no model", [], 3, "Set ANTHROPIC_API_KEY"],
  ])("are found %s", async (_name, flags, exitCode, note) => {
    const repo = createRepo();
    repo.write({ "client.js": `use("${TOKEN}");\n` });
    const result = await repo.pullproof(["review", ...flags]);
    expect(result.stdout).toContain("client.js:1 A secret");
    expect(result.stdout).toContain(note);
    expect(result.exitCode).toBe(exitCode);
  });
});
