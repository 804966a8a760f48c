// `npm run simulate`. See docs/simulation.md.
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { Command, InvalidArgumentError } from "commander";
import { mutants } from "./mutants.ts";
import { replay, search } from "./search.ts";

const PROGRESS_MS = 10_000;

const wholeNumber = (least) => (text) => {
  if (!/^\d+$/.test(text) || Number(text) < least) throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

const options = new Command("npm run simulate --")
  .option("--runs <n>", "how many histories to play, or with --mutants the most for each", wholeNumber(1))
  .option("--seed <n>", "draws the histories", wholeNumber(0), randomInt(1e6))
  .option("--from <n>", "leave out the hundreds before this history, to go on after a failure", wholeNumber(0), 0)
  .option("--threads <n>", "how many to play at once", wholeNumber(1), availableParallelism())
  .option("--only <pattern>", "look only for problems that match, or with --mutants remove only these safeguards")
  .option("--mutants", "remove each safeguard in turn, and expect a failure")
  .option("--replay <history>", "play one history, as a failure printed it, and tell what happened")
  .option("--level <n>", "with --replay: 1 adds each write, and 2 each read", wholeNumber(0), 0)
  .parse()
  .opts();

const isSound = await (options.replay ? tell(JSON.parse(options.replay)) : options.mutants ? mutate() : simulate());
process.exitCode = isSound ? 0 : 1;

async function tell(history) {
  const { lines, problems } = await replay(history, options);
  console.log([...lines, "", ...(problems.length > 0 ? problems : ["No problem."])].join("\n"));
  return problems.length === 0;
}

async function simulate() {
  const { runs: wanted = 1000, from, seed, threads } = options;
  console.log(`Playing ${wanted} histories from seed ${seed} on ${threads} threads.`);
  const began = Date.now();
  let shownAt = began;
  const onProgress = ({ runs, totals }) => {
    if (Date.now() - shownAt < PROGRESS_MS) return;
    shownAt = Date.now();
    const minutesLeft = ((shownAt - began) / runs / 60_000) * (wanted - from - runs);
    console.log(`${runs} played, ${totals.merges} merges, about ${Math.ceil(minutesLeft)} min left`);
  };
  const { runs, reached, totals, failure } = await search({ ...options, runs: wanted, onProgress });
  if (failure) {
    await tell(failure.history);
    console.log(`\nHistory ${failure.index} failed. To play the shrunk one again:`);
    console.log(`npm run simulate -- --replay '${JSON.stringify(failure.history)}'`);
    return false;
  }
  console.log(`\n${"".padEnd(36)}histories      in all`);
  for (const name of Object.keys(reached).sort()) {
    const share = `${((100 * reached[name]) / runs).toFixed(1)}%`;
    console.log(`${name.padEnd(36)}${share.padStart(9)}${String(totals[name]).padStart(12)}`);
  }
  console.log(`\nAll ${runs} histories passed, in ${((Date.now() - began) / 1000).toFixed(0)} s.`);
  return true;
}

async function mutate() {
  const { runs: most = 20_000, only = "" } = options;
  const chosen = mutants.filter(({ name }) => new RegExp(only).test(name));
  let caught = 0;
  for (const mutant of chosen) {
    const { runs, failure } = await search({ ...options, runs: most, mutant, only: mutant.breach, shrink: false });
    // A history that fails anyway says nothing of the mutant.
    const isCaught = failure && (await replay(failure.history)).problems.length === 0;
    const outcome = isCaught ? `caught within ${runs}: ${failure.error.message}` : `NOT CAUGHT in ${runs}`;
    console.log(`${mutant.name.padEnd(44)}${outcome}`);
    if (isCaught) caught++;
  }
  console.log(`\n${caught} of ${chosen.length} caught, from seed ${options.seed}.`);
  return caught > 0 && caught === chosen.length;
}
