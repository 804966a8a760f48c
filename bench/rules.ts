// Scores the rules against labelled cases: `npm run bench:rules [-- FOLDER...]`.
import { readdirSync } from "node:fs";
import path from "node:path";
import { CASES, readCases, score } from "../test/rules/support.ts";

const given = process.argv.slice(2);
const share = (part, whole) => `${part} of ${whole} (${whole ? Math.round((100 * part) / whole) : 0}%)`;
const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

for (const folder of given.length > 0 ? given : readdirSync(CASES).map((name) => path.join(CASES, name))) {
  const results = await score(readCases(folder));
  const faults = total(results.map(({ expected }) => expected));
  const hits = faults - total(results.map(({ missed }) => missed.length));
  const clean = results.filter(({ expected }) => expected === 0);
  const flagged = clean.filter(({ extra }) => extra.length > 0);
  console.log(
    `${path.basename(folder)}: found ${share(hits, faults)}, clean cases flagged ${share(flagged.length, clean.length)}`,
  );
  for (const { id, missed, extra } of results) {
    for (const place of missed) console.log(`  ${id}: missed ${place}`);
    for (const place of extra) console.log(`  ${id}: unexpected ${place}`);
  }
}
