import { FREE } from "../core/cost.ts";
import type { Reason } from "../core/facts.ts";
import { type Gate, gate as judge } from "../core/gate.ts";
import { firstJob } from "../core/job.ts";
import { passed } from "../core/record.ts";
import { shellQuote } from "../core/text.ts";
import { createContext } from "../phases/context.ts";
import { runPhase } from "../phases/run.ts";
import { mergeBase, resolveCommit } from "../repo/commits.ts";
import { git } from "../repo/git.ts";
import { gateText, recordText } from "../report/terminal.ts";
import { EXIT } from "./exit.ts";
import { contextOptions, openLocal, type WorkFlags } from "./local.ts";
import { log } from "./log.ts";
import { withProgress } from "./progress.ts";
import { showReasons } from "./show.ts";
import { loadBuildsOf, loadRecord, saveRecord } from "./store.ts";

interface Flags extends WorkFlags {
  base?: string;
  head: string;
  check?: boolean;
  pr?: string;
  format: "text" | "json";
}

export interface Verdict {
  gate: Gate;
  holds: Reason[];
  mergedAs?: string;
}

export async function gate(flags: Flags): Promise<number> {
  const { gate, holds, mergedAs } =
    flags.pr === undefined
      ? await localVerdict(flags)
      : await (await import("./pull-verdict.ts")).pullVerdict(flags.pr);
  if (flags.format === "json") console.log(JSON.stringify({ ...gate, holds, mergedAs }, null, 2));
  else await showReasons(gateText(gate, holds, { commands: flags.pr !== undefined && !mergedAs, mergedAs }));
  return { pass: EXIT.passed, fail: EXIT.blocked, wait: EXIT.incomplete }[gate.state];
}

async function localVerdict(flags: Flags): Promise<Verdict> {
  const local = await openLocal(flags);
  const { repo, baseTip, config } = local;
  const head = await resolveCommit(repo, flags.head);
  const change = { head, baseTip, mergeBase: await mergeBase(repo, baseTip, head) };
  const commits = await git(repo, ["rev-list", `${change.mergeBase}..${head}`]);
  const builds = await loadBuildsOf(local, commits.split("\n"));
  // An experiment's claim is still made after further commits.
  const metric = builds.find(({ experiment }) => experiment)?.experiment?.metric;
  const loadCheck = async (base: string) => {
    const record = await loadRecord(local, { phase: "check", base, head });
    return metric && record && passed(record) && !record.claim ? undefined : record;
  };

  for (const base of flags.check ? new Set([change.mergeBase, baseTip]) : []) {
    const context = createContext(contextOptions(local, flags, FREE));
    const job = firstJob("local", { phase: "check", base, head, metric }, config);
    const record = await withProgress("check", () => runPhase(job, context));
    await saveRecord(local, record);
    // The verdict says which command failed, and only this says why.
    if (!passed(record)) log(recordText(record));
  }
  const [check, retest, review] = await Promise.all([
    loadCheck(change.mergeBase),
    loadCheck(baseTip),
    loadRecord(local, { phase: "review", base: change.mergeBase, head }),
  ]);
  const unfinished = builds.find((build) => build.head === head)?.stuck ?? undefined;
  const same = (["base", "head", "config"] as const).flatMap((name) =>
    flags[name] ? `--${name} ${shellQuote(flags[name])}` : [],
  );
  const missing = [
    !(check && retest) && "Add --check to run and record the checks.",
    !review && `Run "pullproof review ${same.join(" ")}" to record a review.`,
    unfinished && `The builder left this unfinished. Repeat its run, or commit the rest yourself. ${unfinished}`,
  ];
  const holds = missing.flatMap((text): Reason[] => (text ? [{ state: "wait", text }] : []));
  return { gate: judge({ config, change, commands: [] }, { check, retest, review, unfinished }), holds };
}
