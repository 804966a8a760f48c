// Prints every finding for the last commit of each repository given: `npm run bench:rules:releases -- REPOSITORY...`.
// With `--compare` it also checks that parsing everything gives the same.
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { blocks } from "../src/core/finding.ts";
import { runRules } from "../src/rules/rules.ts";
import { placeOf, readCommit } from "../test/rules/support.ts";

let [allLines, allFindings] = [0, 0];
for (const dir of process.argv.slice(2).filter((arg) => arg !== "--compare")) {
  const { lines, ...input } = await readCommit({ dir }, "HEAD");
  const { findings } = await runRules(input);
  console.log(`${path.basename(dir)}: ${lines} changed lines`);
  if (process.argv.includes("--compare")) {
    const plain = await runRules({ ...input, exhaustive: true });
    if (!isDeepStrictEqual(findings, plain.findings)) throw new Error(`The shortcuts change the findings of ${dir}.`);
  }
  for (const finding of findings) {
    console.log(`  ${blocks(finding, "critical") ? "BLOCKS" : finding.standing} ${placeOf(finding)}: ${finding.body}`);
  }
  allLines += lines;
  allFindings += findings.length;
}
console.log(`${allFindings} findings in ${allLines} changed lines`);
