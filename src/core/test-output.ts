/** How test runners say that a test, or a whole file, failed. The group is its name. */
const FAILED = [
  /^not ok \d+ (?:- )?(.+?)(?<!# TODO.*)$/, // TAP
  /^[✖✗×✕] (?!failing tests:|\d+ problems?)(.+)/, // node, Vitest, Jest
  /^\(fail\) (.+)/, // Bun
  /^FAIL +(\S.*)/, // Vitest, Jest
  /^● (?!Console)(.+)/, // Jest
  /^\d+\) (?!Failure:|Error:)(.+)/, // Mocha, RSpec, JUnit 4
  /^(?:FAILED|ERROR) (\S+\.py\S*)/, // pytest
  /^(?:FAIL|ERROR): (.+)/, // unittest
  /^--- FAIL: (\S+)/, // Go
  /^(\S+_test\.go):\d+:\d+: /, // Go, where a test does not compile
  /^test (.+) \.\.\. FAILED$/, // Cargo
  /^\[ERROR\] (\S+?)(?: --)? +Time elapsed.*<<< (?:FAILURE|ERROR)!/, // Maven
  /^(\S+ > .+) FAILED$/, // Gradle
  /^rspec (.+)/,
  /^([\w:]+#test_\S+?)(?: \[.*\])?:$/, // Minitest
];

/** Only the runners that name every test that passes. */
const PASSED = [/^ok \d+ (?:- )?(.+?)(?<!# (?:SKIP|TODO).*)$/, /^✔ (.+)/, /^test (.+) \.\.\. ok$/];

const TOTALS =
  /^(?:[#ℹ] (?:tests|pass|fail) \d+|Test(?:s| Files| Suites):? +\d|=* ?\d+ (?:passed|failed|passing|failing|errors?|examples?|runs)\b|Ran \d+ tests?|(?:ok|FAIL)\s+\S+\s+(?:[\d.]+s|\(cached\))|test result: |(?:\[\w+\] )?Tests run: \d+)/;

const TIMING = / [([]?\d+(?:\.\d+)? ?m?s[)\]]?$/;

function nameIn(line: string, patterns: RegExp[]): string | undefined {
  const text = line.trim().slice(0, 500);
  return patterns
    .map((pattern) => pattern.exec(text)?.[1])
    .find(Boolean)
    ?.replace(TIMING, "");
}

export const failedName = (line: string) => nameIn(line, FAILED);
export const passedName = (line: string) => nameIn(line, PASSED);
export const isTotals = (line: string) => TOTALS.test(line.trim());

/** Tests by the names that their runner gave them, which may hold the file and the suite. */
export interface TestResults {
  failed: string[];
  /** Empty where the runner does not list them. */
  passed: string[];
  /** Whether the runner got as far as its totals. */
  ended: boolean;
}

export function readTestOutput(output: string): TestResults {
  const lines = output.split("\n");
  const names = (read: typeof failedName) => [...new Set(lines.flatMap((line) => read(line) ?? []))];
  const failed = names(failedName);
  // Vitest and Jest name a test twice, the second time with its suite.
  const short = new Set(failed.flatMap((name) => / [>›] ([^>›]+)$/.exec(name)?.[1] ?? []));
  return {
    failed: failed.filter((name) => !short.has(name)),
    passed: /^\[… .* cut …\]$/m.test(output) ? [] : names(passedName),
    // A quiet Maven gives totals only when it fails, and a Go panic skips the tests that follow.
    ended: lines.some((line) => isTotals(line) && !line.startsWith("[ERROR]")) && !/^panic: /m.test(output),
  };
}
