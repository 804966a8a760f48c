import { describeRun } from "../../src/core/record.ts";
import { recordText } from "../../src/report/terminal.ts";

const started = Date.now();

export function say(actor, text) {
  const seconds = ((Date.now() - started) / 1000).toFixed(1).padStart(5);
  console.log(`${seconds}s  ${actor.padEnd(10)}  ${text.trim().replace(/\n(?=.)/g, `\n${" ".repeat(20)}`)}`);
}

/** Tells what has happened on the fake GitHub since the last call. All of it is read from there. */
export function narrator(github) {
  const told = new Set();
  const once = (id, actor, text) => {
    if (!told.has(id)) say(actor, text);
    told.add(id);
  };
  return () => {
    for (const run of github.runs()) {
      const record = run.artifacts[0]?.files["record.json"];
      if (record) once(`run ${run.id}`, `run ${run.id}`, describeRecord(JSON.parse(record)));
    }
    for (const pull of github.pulls()) {
      once("pull", "pullproof", `opened #${pull.number}: ${pull.title}`);
      once(pull.head, "pullproof", `pushed ${pull.head.slice(0, 12)} to ${pull.branch}`);
      for (const { path, line, body } of pull.reviews.flatMap(({ comments }) => comments)) {
        once(body, "pullproof", `commented inline on ${path}:${line}`);
      }
    }
    for (const { commit, sarif } of github.sarifs()) {
      once(
        `sarif ${commit}`,
        "pullproof",
        `uploaded SARIF for ${commit.slice(0, 12)}, results: ${sarif.runs[0].results.length}`,
      );
    }
  };
}

function describeRecord(record) {
  const runs = record.phase === "check" ? [record.commands] : (record.rounds ?? []);
  const lines = runs.flatMap((round, index) =>
    round.map((run) => `  ${record.phase === "build" ? `try ${index + 1}: ` : ""}${describeRun(run)}`),
  );
  return [recordText(record), ...lines].join("\n");
}
