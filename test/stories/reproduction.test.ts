import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { sandboxed } from "../support/sandbox.ts";
import { FAULTY, FAULTY_LINE, FIXED_LINE } from "../support/till.ts";
import { startWorld } from "../support/world.ts";

const attempt = {
  path: "test/refund.test.js",
  test: 'import assert from "node:assert";\nimport { split } from "../src/money.js";\nassert.deepEqual(split(-1000, 3), [-333, -333, -334]);\n',
  command: "node test/refund.test.js",
  fix: [{ path: "src/money.js", old: FAULTY_LINE, new: FIXED_LINE }],
};

test.skipIf(!sandboxed)("a worker reproduces a finding on a writer's branch, and never on a fork", async () => {
  const script = { reproducer: () => call("reproduce", attempt) };
  const world = await startWorld({ script, config: { merge: { ci: ["tests"] } } });
  await world.openPull({ branch: "forked", files: FAULTY, fork: true });
  expect(world.summary()).toContain("(critical, confirmed, blocking;");
  expect(world.model.asked("reproducer")).toEqual([]);

  await world.openPull({ files: FAULTY });
  for (const text of [world.summary(), world.pull().threads[0].body]) {
    expect(text).toMatch(/critical, reproduced.*split\(-1000, 3\).*\$ node test\/refund\.test\.js.*AssertionError/s);
  }
});
