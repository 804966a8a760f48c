// Large inputs, made quickly.
import { execaSync } from "execa";
import { bot, person } from "../../test/support/github/access.ts";
import { createCheckRun } from "../../test/support/github/checks.ts";
import { timestamp } from "../../test/support/github/hub.ts";
import { addComment } from "../../test/support/github/issues.ts";

const LINES_PER_FILE = 500;
const DAY_MS = 86_400_000;

const range = (length) => Array.from({ length }, (_, index) => index);
const definition = (id) => `export function step${id}(amount) {\n  const fee = ${id};\n  return amount + fee;\n}\n\n`;

export const manyFiles = (count) =>
  Object.fromEntries(range(count).map((id) => [`lib/part${id % 500}/step${id}.js`, definition(id)]));

/** Each has a hundred files. */
export const manyModules = (count) =>
  Object.fromEntries(
    range(count).flatMap((id) => [
      [`services/part${id}/go.mod`, `module example.com/part${id}\n`],
      ...range(99).map((file) => [`services/part${id}/step${file}_test.go`, "package part\n"]),
    ]),
  );

export const manyLines = (count) =>
  Object.fromEntries(
    range(count / LINES_PER_FILE).map((file) => [
      `src/steps${file}.js`,
      range(LINES_PER_FILE / 5)
        .map((id) => definition(file * LINES_PER_FILE + id))
        .join(""),
    ]),
  );

/** One in ten gives its reason. */
export const manyCommits = (count) =>
  range(count).map((id) => ({
    message: `Change ${id}\n${id % 10 === 0 ? `\nWhy: Fee ${id} was wrong.\n` : ""}`,
    files: { [`lib/part${id % 50}/fee${id % 1000}.js`]: definition(id) },
  }));

export function importCommits(gitDir, branch, commits, from) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = commits.map(({ message = "Grow", files }, index) => {
    const header = `commit refs/heads/${branch}\ncommitter Bench <bench@example.com> now\n${data(message)}`;
    const changes = Object.entries(files).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`);
    return header + (from && index === 0 ? `from ${from}^0\n` : "") + changes.join("");
  });
  execaSync("git", ["--git-dir", gitDir, "fast-import", "--quiet", "--date-format=now"], { input: stream.join("") });
}

export function addTalk(hub, comments) {
  const [issue] = hub.issues;
  const app = bot({ id: 7, slug: "other-ci", name: "Other CI", permissions: {}, events: [] }, {});
  for (const id of range(comments)) addComment(hub, person(hub, "colleague"), issue, `Remark ${id}. `.repeat(30));
  for (const id of range(comments * 0.6))
    createCheckRun(hub, app, { head_sha: issue.pull.head, name: `shard ${id}`, conclusion: "success" });
}

/** Copies of the runs so far, from yesterday. */
export function addOldRuns(hub, count) {
  const createdAt = timestamp(Date.now() - DAY_MS);
  const copy = (run) => ({ ...run, id: hub.nextId(), suiteId: hub.nextId(), jobs: [], createdAt });
  hub.runs.unshift(...range(count).map((index) => copy(hub.runs[index % hub.runs.length])));
  hub.runLimit = Infinity;
}

/** Copies of the first pull request's entry, each resting on another commit. */
export function addLedgerEntries(hub, count) {
  const ref = "refs/pullproof/ledger";
  const ledger = JSON.parse(hub.git.fileAt(ref, "ledger.json"));
  for (const id of range(count)) ledger.subjects[1000 + id] = { ...ledger.subjects[1], restsOn: "f".repeat(40) };
  importCommits(hub.git.dir, "scratch", [{ files: { "ledger.json": JSON.stringify(ledger) } }], ref);
  hub.git.run(["update-ref", ref, "refs/heads/scratch"]);
}
