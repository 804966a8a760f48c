import pLimit from "p-limit";
import { remembered } from "../../core/collections.ts";
import { type Finding, isAtLeast, worstFirst } from "../../core/finding.ts";
import type { Ruling } from "../../core/note.ts";
import { clip, digest, oneLine } from "../../core/text.ts";
import { converse } from "../../models/loop.ts";
import type { Model } from "../../models/model.ts";
import { mask } from "../../repo/secrets.ts";
import { brief } from "./brief.ts";
import type { Desk } from "./desk.ts";
import type { Raised } from "./duplicates.ts";
import { stillHold, watchTools } from "./looks.ts";
import { VERIFIER, verdictSchema } from "./prompt.ts";
import { onModelError } from "./read.ts";
import { reproduce } from "./reproduce.ts";

/** Past these, the least severe stay as they are. A finding that could block is always verified. */
const MAX_VERIFIED = 30;
const MAX_REPRODUCED = 5;

interface Rulings {
  findings: Finding[];
  notes: Ruling[];
  rejected: number;
  /** Why some findings were not verified. */
  errors: string[];
}

type Verdict = Pick<Ruling, "looks" | "verdict" | "severity" | "wording">;
/** The rulings that this review has asked for. */
type Asked = Map<string, Promise<Ruling>>;

/** Gives each finding its standing: by agreement between families, by a verifier, and then by a test that runs. */
export function verifier(desk: Desk): (raised: Raised[], workspace?: Desk["workspace"]) => Promise<Rulings> {
  const asked: Asked = new Map();
  return (raised, workspace) => verifyAll({ ...desk, workspace }, raised, asked);
}

async function verifyAll(desk: Desk, raised: Raised[], asked: Asked): Promise<Rulings> {
  const errors: string[] = [];
  const couldBlock = ({ severity }: Finding) => isAtLeast(severity, desk.config.review.failOn);
  const ranked = raised.toSorted((a, b) => worstFirst(a.finding, b.finding));
  const doubtful = ranked.filter(({ finding }) => finding.standing === "unverified");
  const due = new Set(
    doubtful.filter(
      ({ finding, seats }, index) =>
        couldBlock(finding) || (index < MAX_VERIFIED && (finding.severity !== "note" || seats.length === 0)),
    ),
  );

  const judged = await pLimit(16).map(ranked, async (each) => {
    const failed = onModelError((message) => void errors.push(`A finding was not verified: ${message}`));
    const ruling = due.has(each) ? await rule(desk, each, couldBlock(each.finding), asked).catch(failed) : undefined;
    // A fix that was written for a wrong account is not offered.
    const wording = ruling?.wording && { ...ruling.wording, suggestion: null };
    return { finding: { ...each.finding, ...wording }, fallback: each.fallback, ruling };
  });

  const serious = judged.filter(({ ruling }) => ruling && ruling.verdict !== "rejected" && ruling.severity !== "note");
  await Promise.all(
    serious.slice(0, MAX_REPRODUCED).map(async (each) => {
      if (!desk.workspace || !each.ruling || each.ruling.proof) return;
      const { proof, final } = await reproduce(desk, desk.workspace, {
        ...each.finding,
        severity: each.ruling.severity,
      });
      each.finding = { ...each.finding, ...proof };
      if (!final) return;
      each.ruling = { ...each.ruling, proof };
      await desk.keep?.(each.ruling);
    }),
  );

  return {
    findings: judged.flatMap(({ finding, fallback, ruling }) => {
      if (!ruling) return fallback ?? finding;
      const standing = standingOf(ruling);
      if (fallback && (standing === "unverified" || !isAtLeast(ruling.severity, fallback.severity))) return fallback;
      return ruling.verdict === "rejected" ? [] : { ...finding, ...ruling.proof, severity: ruling.severity, standing };
    }),
    notes: judged.flatMap(({ ruling }) => ruling ?? []),
    rejected: judged.filter(({ ruling }) => ruling?.verdict === "rejected").length,
    errors,
  };
}

function standingOf({ verdict, proof }: Ruling): Finding["standing"] {
  return proof?.reproduction ? "reproduced" : verdict === "confirmed" ? "confirmed" : "unverified";
}

async function rule(
  desk: Desk,
  { finding, families, fresh }: Raised,
  couldBlock: boolean,
  asked: Asked,
): Promise<Ruling> {
  // The fix for a blocker, or for a fault outside the diff, may lie anywhere, so any edit has it judged again.
  const judgedOn = desk.pieces.filter(({ file }) => couldBlock || !finding.inline || file.path === finding.path);
  const model = desk.models().pick("verifier", desk.tier, families);
  const key = digest([
    [finding.id, finding.severity, finding.title, finding.body],
    model.name,
    VERIFIER,
    judgedOn.map(({ code, around }) => [code, around.map(({ text }) => text)]),
  ]);
  const isAgreed = fresh && families.length > 1;
  return remembered(asked, `${key} ${isAgreed}`, async () => {
    const known = desk.notes.findLast((note): note is Ruling => note.kind === "ruling" && note.key === key);
    if (known && (!isAgreed || known.verdict === "confirmed") && (await stillHold(known.looks, desk.tools)))
      return known;
    const agreed: Verdict = { looks: [], verdict: "confirmed", severity: finding.severity };
    const ruling: Ruling = { kind: "ruling", key, ...(isAgreed ? agreed : await ask(desk, finding, model)) };
    await desk.keep?.(ruling);
    return ruling;
  });
}

async function ask(desk: Desk, finding: Finding, model: Model): Promise<Verdict> {
  const { tools, looks } = watchTools(desk.tools);
  const { result } = await converse({
    model,
    budget: desk.budget,
    tools,
    system: VERIFIER,
    prompt: await brief(desk, finding, model, tools),
    finish: { name: "verdict", description: "End the check.", input: verdictSchema },
    maxTurns: 6,
  });
  // A verifier may lower the severity. Raising it would make one model's word enough to block.
  const severity = result.severity && isAtLeast(finding.severity, result.severity) ? result.severity : finding.severity;
  const wording = result.body
    ? {
        title: clip(oneLine(await mask(result.title || finding.title)), 200),
        body: clip(await mask(result.body), 2000),
      }
    : undefined;
  return { looks, verdict: result.verdict, severity, wording };
}
