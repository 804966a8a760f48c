// `npm run bench:scale -- [PATTERN]` prints a Markdown table. It picks cases by "input way work", as in "files cli.*fix".
import { availableParallelism, loadavg } from "node:os";
import { cases } from "./scale/cases.ts";

const COLUMNS = [
  ["Seconds", "seconds", 1],
  ["CPU seconds", "cpu", 1],
  ["Peak MB", "megabytes", 0],
  ["Requests", "requests", 0],
  ["Charged", "charged", 0],
  ["Jobs", "jobs", 0],
];

const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const pair = (values, digits = 0) =>
  values.flatMap((value) => value?.toLocaleString("en", { maximumFractionDigits: digits }) ?? []).join(" → ");

const pattern = new RegExp(process.argv[2] ?? "");
const headings = ["Input", "Way", "Work", ...COLUMNS.map(([heading]) => heading)];
printRow(...headings);
printRow(...headings.map(() => "---"));
const picked = cases.filter(({ input, way, name = "" }) => pattern.test(`${input} ${way} ${name}`));
for (const { input, size, way, run } of picked) {
  try {
    const [small, large] = [await run(size), await run(size * 10)];
    for (const work of Object.keys(small)) {
      const figures = COLUMNS.map(([, name, digits]) => pair([small[work][name], large[work][name]], digits));
      printRow(`${pair([size, size * 10])} ${input}`, way, work, ...figures);
    }
  } catch (error) {
    console.error(`${input} ${way} failed: ${error.message}`);
    process.exitCode = 1;
  }
}
console.log(`\nNode ${process.version}, ${availableParallelism()} cores, load average ${loadavg()[0].toFixed(1)}`);
