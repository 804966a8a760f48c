import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fingerprint, trimFailure } from "../../src/core/failure.ts";
import { readTestOutput } from "../../src/core/test-output.ts";

const SEED = { seed: 1, numRuns: 50 };

// Each runner's failure of a test named with "adds", which got `got` in place of 3.
const RUNNERS = {
  node: ({ dir, line, ms, got, order }) =>
    `not ok ${order} - adds\n  ---\n  duration_ms: ${ms}\n  location: '${dir}/a.test.js:${line}:24'\n  name: 'AssertionError'\n  expected: 3\n  actual: ${got}\n  stack: |-\n    TestContext.<anonymous> (file://${dir}/a.test.js:${line}:50)\n# tests ${order}\n# duration_ms ${ms}`,
  vitest: ({ dir, line, ms, got, clock }) =>
    ` RUN  v4.1.12 ${dir}\n     × adds ${ms}ms\n FAIL  a.test.ts > sum > adds\nAssertionError: expected ${got} to be 3\n ❯ a.test.ts:${line}:76\n      ${line}| expect(add()).toBe(3); // FAIL\n      Tests  1 failed (3)\n   Start at  ${clock}`,
  jest: ({ dir, line, ms, got }) =>
    `FAIL src/a.test.js (${ms} s)\n  ● sum › adds\n    Expected: 3\n    Received: ${got}\n    > ${line} |   expect(add()).toBe(3);\n      at Object.<anonymous> (${dir}/a.test.js:${line}:9)\nTests:       1 failed, 2 total`,
  pytest: ({ dir, line, ms, got, address }) =>
    `rootdir: ${dir}\nE       assert ${got} == 3\nE        +  where ${got} = <Sum object at 0x${address}>.add()\ntest_a.py:${line}: AssertionError\nFAILED test_a.py::test_adds - assert ${got} == 3\n===== 1 failed in ${ms}s =====`,
  go: ({ line, ms, got, order, clock }) =>
    `--- FAIL: Test_adds (${ms}s)\n    a_test.go:${line}: 2025-01-01 ${clock} got ${got} from 127.0.0.1:${order}\nFAIL\nFAIL\tm\t${ms}s`,
  cargo: ({ line, ms, got, order }) =>
    `test tests::adds ... FAILED\nthread 'tests::adds' (${order}) panicked at src/lib.rs:${line}:9:\n  left: ${got}\n right: 3\ntest result: FAILED. 0 passed; 1 failed; finished in ${ms}s`,
  maven: ({ dir, line, ms, got, address }) =>
    `[ERROR] ATest.adds -- Time elapsed: ${ms} s <<< FAILURE!\nAssertionFailedError: Sum@${address} expected: <3> but was: <${got}>\n\tat ATest.adds(ATest.java:${line})\n[ERROR] Please refer to ${dir}/target/surefire-reports for the results.`,
  rspec: ({ line, ms, got, order }) =>
    `  ${order}) Sum adds\n     Failure/Error: expect(add).to eq 3\n       expected: 3\n            got: ${got}\nFinished in ${ms} seconds\n2 examples, 1 failure\nrspec ./a_spec.rb:${line} # Sum adds`,
};

const circumstances = fc.record({
  dir: fc.stringMatching(/^(\/[\w.-]{1,8}){1,4}$/),
  line: fc.integer({ min: 1, max: 9999 }),
  order: fc.integer({ min: 1, max: 60000 }),
  ms: fc.nat(99999).map((time) => time / 100),
  clock: fc.stringMatching(/^[01]\d:[0-5]\d:[0-5]\d$/),
  address: fc.stringMatching(/^[\da-f]{8}$/),
});
const failure = (output, rest = {}) => ({ command: "test", dir: ".", exitCode: 1, output, ...rest });

describe.each(Object.entries(RUNNERS))("%s", (_name, print) => {
  const mark = (given, got) => fingerprint([failure(trimFailure(print({ ...given, got })))]);
  const [sample] = fc.sample(circumstances, { seed: 1, numRuns: 1 });

  test("the fingerprint ignores times, paths, addresses and lines, and not the value", () => {
    fc.assert(
      fc.property(circumstances, circumstances, (one, other) => {
        expect(mark(one, 4)).toBe(mark(other, 4));
        expect(mark(one, 4)).not.toBe(mark(other, 5));
      }),
      SEED,
    );
  });

  test("the failed test is named, and survives trimming amid noise", () => {
    const output = print({ ...sample, got: 777 });
    const noise = Array.from({ length: 2000 }, (_, index) => `log: request ${index} served`).join("\n");
    const trimmed = trimFailure(`${noise}\n${output}\n${noise}`, 2000);
    expect(trimmed).toContain("777");
    expect(readTestOutput(trimmed).failed).toContainEqual(expect.stringContaining("adds"));
  });
});

test("failures are the same in any order, and differ by test and by command", () => {
  const [a, b] = ["not ok 1 - a", "not ok 2 - b"];
  expect(fingerprint([failure(`${a}\n${b}`)])).toBe(fingerprint([failure(`${b}\n${a}`)]));
  expect(fingerprint([failure(a), failure(b)])).toBe(fingerprint([failure(b), failure(a)]));
  expect(fingerprint([failure(a)])).not.toBe(fingerprint([failure(b)]));
  expect(fingerprint([failure(a)])).not.toBe(fingerprint([failure(a, { dir: "web" })]));
});

test("passing tests and other people's frames go, and the project's own frame stays", () => {
  const kept = ["✖ adds", "    at add (/work/src/a.js:1:2)"];
  const dropped = ["✔ subtracts", "ok 2 - halves", "    at run (/work/node_modules/x/y.js:3:4)"];
  expect(trimFailure([...dropped, ...kept].join("\n"))).toBe(kept.join("\n"));
});

test("trimmed output always fits", () => {
  const line = fc.oneof(fc.string({ maxLength: 600, size: "max" }), fc.constantFrom("Error: no", "not ok 1 - a", ""));
  fc.assert(
    fc.property(
      fc.array(line, { maxLength: 100, size: "max" }),
      fc.integer({ min: 100, max: 3000 }),
      (lines, limit) => {
        expect(trimFailure(lines.join("\n"), limit).length).toBeLessThanOrEqual(limit);
      },
    ),
    SEED,
  );
});
