import { expect, test } from "vitest";
import { FAULTY, SOUND } from "../support/till.ts";
import { startWorld } from "../support/world.ts";

const oneStep = (options) => startWorld({ way: "one-step", editWorkflow: withEndpoint, ...options });
const withEndpoint = (text) =>
  `${text}          PULLPROOF_BASE_URL: \${{ secrets.PULLPROOF_BASE_URL }}\n          PULLPROOF_MODELS: \${{ secrets.PULLPROOF_MODELS }}\n`;
const lastJob = ({ github }) => github.runs().at(-1).jobs[0];

test("one summary is edited in place, a finding is posted once, and the job is red while it blocks", async () => {
  const world = await oneStep();
  const push = (files) => world.after(world.github.as("colleague").push("feature", files));
  await world.openPull({ files: FAULTY });
  expect(lastJob(world)).toMatchObject({
    conclusion: "failure",
    summary: expect.stringContaining("1 finding, 1 blocking"),
  });

  await push({ "src/money.js": `// Three\n// lines\n// lower\n${FAULTY["src/money.js"]}` });
  expect(world.pull().reviews.flatMap(({ comments }) => comments)).toMatchObject([{ path: "src/money.js", line: 22 }]);

  await push(SOUND);
  expect(lastJob(world).conclusion).toBe("success");
  expect(world.summary()).toContain("No findings");
  expect(world.summary()).toContain(world.pull().head.slice(0, 12));
  expect(world.github.sarifs().map(({ sarif }) => sarif.runs[0].results.length)).toEqual([1, 1, 0]);
});

test("a fork's pull request gets the rules as annotations, and is not called reviewed", async () => {
  const world = await oneStep();
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  await world.openPull({
    author: "outsider",
    fork: true,
    files: { "src/token.js": `export const token = "${token}";\n` },
  });
  const { conclusion, log } = lastJob(world);
  expect(conclusion).toBe("failure");
  expect(log).toMatch(/^::error .*file=src\/token.js,line=1/m);
  expect(log).toContain("only the rules ran");
  expect(log).not.toContain(token);
  expect(world.model.requests).toEqual([]);
});

test("a failed model is red, and the default branch's config governs", async () => {
  const world = await oneStep({ script: { reviewer: () => ({ status: 401 }) } });
  await world.openPull({ files: { ...SOUND, ".github/pullproof.yml": "review:\n  ignore: ['*']\n" } });
  expect(lastJob(world).conclusion).toBe("failure");
  expect(world.summary()).toMatch(/Could not review.*3 unread/s);
});
