import { expect, test } from "vitest";
import { report, verdict } from "../support/model.ts";
import { FAULTY, FINDING, FIXED_LINE, ISSUE } from "../support/till.ts";
import { lastJob, oneStep } from "../support/world.ts";

const REVIEWS = "POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews";
const COMMENTS = "POST /repos/{owner}/{repo}/issues/{issue_number}/comments";

const range = (length) => Array.from({ length }, (_, index) => index + 1);
const step = (number) => `export const step${number} = ${number};`;
const steps = (length) => `${range(length).map(step).join("\n")}\n`;
const claim = (line, changes) => ({
  ...FINDING,
  path: "src/steps.js",
  line,
  quote: step(line),
  severity: "warning",
  title: `Step ${line} is wrong`,
  suggestion: null,
  ...changes,
});

test("a finding outside the hunk, and a flood of notes, stand in the summary alone", async () => {
  const notes = range(25).map((line) => claim(40 + line, { severity: "note", category: "docs" }));
  const claims = [...notes, claim(10), claim(11), claim(12), claim(80), claim(13, { severity: "critical" })];
  const world = await oneStep({ files: { "src/steps.js": steps(90) }, script: { reviewer: () => report(...claims) } });
  await world.openPull({ files: { "src/steps.js": steps(90).replace(step(13), `${step(13)} // new`) } });
  expect(world.pull().threads.map(({ line }) => line)).toEqual([13, 10, 11, 12]);
  expect(world.summary()).toMatch(/Step 13 is wrong.*Step 80 is wrong.*<summary>25 notes<.*Step 41 is wrong/s);
});

test("an unconfirmed claim never blocks", async () => {
  const world = await oneStep({ script: { verifier: () => verdict("unsure") } });
  await world.openPull({ files: FAULTY });
  expect(lastJob(world).conclusion).toBe("success");
  expect(world.summary()).toContain("(critical, unverified;");
});

test("a refused inline review and a refused SARIF upload lose nothing", async () => {
  const showFile = `        id: review\n      - if: always()\n        run: cat "\${{ steps.review.outputs.sarif }}"\n`;
  const world = await oneStep({ settings: { codeScanning: false }, editWorkflow: (text) => text + showFile });
  world.github.intercept(REVIEWS, () => ({ status: 422 }));
  await world.openPull({ files: FAULTY });
  const { log, conclusion } = lastJob(world);
  expect(world.pull().threads).toEqual([]);
  for (const text of [FINDING.title, "src/money.js:22", FIXED_LINE]) expect(world.summary()).toContain(text);
  expect(log.match(/refused the SARIF upload/g)).toHaveLength(1);
  expect(log).toContain('"ruleId":"logic"');
  expect([conclusion, log]).toEqual(["failure", expect.stringContaining("1 finding, 1 blocking")]);
});

test("after a 502, what was stored is not sent again, and what was not is", async () => {
  const world = await oneStep();
  for (const route of [COMMENTS, REVIEWS]) {
    world.github.intercept(route, () => ({ status: 502 }));
    world.github.intercept(route, () => ({ status: 502, after: true }));
  }
  await world.openPull({ files: FAULTY });
  expect(world.summary()).toContain(FINDING.title);
  expect(world.pull().reviews).toMatchObject([{ comments: [{ line: 22 }] }]);
  expect(world.github.sarifs()).toHaveLength(1);
});

test("350 files, a linked issue, ten comments and SARIF take eight API requests", async () => {
  const reviewer = ({ prompt }) => report(...(prompt.includes(step(1)) ? range(12).map((line) => claim(line)) : []));
  const world = await oneStep({ script: { reviewer } });
  const issue = await world.maintainer.openIssue(ISSUE);
  const pages = range(349).map((number) => [`docs/${number}.md`, `Page ${number}\n`]);
  await world.openPull({ files: { "src/steps.js": steps(12), ...Object.fromEntries(pages) }, body: `Fixes #${issue}` });

  expect(world.pull().reviews.map(({ comments }) => comments.length)).toEqual([10]);
  expect(world.github.sarifs()[0].sarif.runs[0].results.length).toBeGreaterThanOrEqual(12);
  expect(world.summary()).toMatch(/350 files: 350 reviewed.*Its text closes issue 1/s);
  expect(world.model.asked("reviewer")[0].prompt).toContain(ISSUE.body);
  expect(world.github.requests.filter(({ route }) => !route.startsWith("git-"))).toHaveLength(8);
});
