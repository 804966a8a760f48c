import pLimit from "p-limit";
import type { ChangedFile } from "../../core/diff.ts";
import { ModelError } from "../../core/errors.ts";
import { type Finding, isAtLeast } from "../../core/finding.ts";
import type { ReviewInputs } from "../../core/job.ts";
import type { ReviewRecord, Tier } from "../../core/record.ts";
import { reviewersFor } from "../../core/risk.ts";
import { clip, count } from "../../core/text.ts";
import { converse } from "../../models/loop.ts";
import type { Model } from "../../models/providers.ts";
import { readTools } from "../../models/read-tools.ts";
import { commitFiles } from "../../repo/tree.ts";
import type { Context } from "../context.ts";
import { guidance, paragraphs, tagged } from "../prompt.ts";
import { ground, mergeDuplicates } from "./ground.ts";
import { type Packet, renderInParts, toPackets } from "./packets.ts";
import { type Claim, LENSES, reportSchema, reviewerPrompt, VERIFIER, verdictSchema } from "./prompt.ts";

const CONCURRENCY = 8;

export interface Consultation extends Pick<ReviewRecord, "reviewers" | "findings" | "dropped"> {
  /** The files that some reviewer did not finish, with the reason. */
  unread: Map<string, string>;
  /** Why findings that could block were not verified. */
  errors: string[];
}

/** Has each of the tier's reviewers read every packet, then verifies what they raise. */
export async function consult(
  inputs: ReviewInputs,
  files: ChangedFile[],
  tier: Tier,
  context: Context,
): Promise<Consultation> {
  const { repo, budget, config, log } = context;
  const models = context.models();
  const head = commitFiles(repo, inputs.head);
  const tools = readTools(head);
  const intent = tagged("intent", clip(inputs.intent, 4000));
  const conventions = await guidance(commitFiles(repo, inputs.base));
  const panel = models.reviewers(tier, reviewersFor[tier]).map((model, seat) => {
    const [lens = "", focus = ""] = Object.entries(LENSES)[seat] ?? [];
    return { lens, focus, model };
  });
  const result: Consultation = {
    reviewers: panel.map(({ model, lens }) => ({ model: model.name, lens })),
    findings: [],
    dropped: { rejected: 0, unanchored: 0, baselined: 0 },
    unread: new Map(),
    errors: [],
  };

  async function read(packet: Packet, model: Model, focus: string): Promise<Finding[]> {
    const groundAll = (claims: Claim[]) => Promise.all(claims.map((claim) => ground(claim, model.name, files, head)));
    let asked = false;
    // A serious finding should not be lost to a miscopied quote, so the reviewer gets one chance to mend it.
    async function object({ findings }: { findings: Claim[] }): Promise<string | undefined> {
      const grounded = await groundAll(findings);
      const lost = findings.filter(
        (claim, index) => !grounded[index] && isAtLeast(claim.severity, config.review.failOn),
      );
      if (asked || lost.length === 0) return undefined;
      asked = true;
      return `These quotes are not in their files. Correct or drop them, and report all findings again.\n${lost.map(({ path, quote }) => `${path}: ${quote}`).join("\n")}`;
    }
    const {
      result: { findings },
    } = await converse({
      model,
      budget,
      tools,
      system: reviewerPrompt(focus),
      prompt: paragraphs(conventions, intent, tagged("diff", packet.text)),
      finish: { name: "report", description: "End the review.", input: reportSchema, object },
      maxTurns: 12,
    });
    const grounded = (await groundAll(findings)).filter((finding) => finding !== undefined);
    result.dropped.unanchored += findings.length - grounded.length;
    return grounded;
  }

  async function verify(finding: Finding): Promise<void> {
    const families = new Set(finding.sources.map((name) => name.split("/")[0]));
    if (families.size > 1) return void result.findings.push({ ...finding, standing: "confirmed" });
    const couldBlock = isAtLeast(finding.severity, config.review.failOn);
    if (!couldBlock && finding.severity === "note") return void result.findings.push(finding);

    const file = files.find(({ path }) => path === finding.path);
    const near = file?.hunks.filter(({ lines }) => lines.some(({ line }) => Math.abs(line - finding.line) < 40));
    const diff = file && near ? renderInParts({ ...file, hunks: near }).join("") : "";
    const {
      result: { verdict },
    } = await converse({
      model: models.pick("verifier", tier, [...families].map(String)),
      budget,
      tools,
      system: VERIFIER,
      prompt: paragraphs(
        intent,
        tagged("diff", clip(diff, 20_000)),
        tagged("claim", `${finding.path}:${finding.line} ${finding.title}\n${finding.body}`),
      ),
      finish: { name: "verdict", description: "End the check.", input: verdictSchema },
      maxTurns: 8,
    }).catch(
      onModelError((message) => {
        if (couldBlock) result.errors.push(`A finding that could block was not verified: ${message}`);
        return { result: { verdict: "unsure" } };
      }),
    );
    if (verdict === "rejected") result.dropped.rejected++;
    else result.findings.push({ ...finding, standing: verdict === "confirmed" ? "confirmed" : "unverified" });
  }

  const packets = toPackets(files);
  log(`review: ${count(files.length, "file")}, ${tier} risk, ${count(panel.length, "reviewer")}`);
  const limit = pLimit(CONCURRENCY);
  const readings = packets.flatMap((packet) => panel.map((reviewer) => ({ packet, ...reviewer })));
  const raised = await limit.map(readings, ({ packet, model, focus }) =>
    read(packet, model, focus).catch(
      onModelError((message) => {
        for (const path of packet.paths) result.unread.set(path, message);
        return [];
      }),
    ),
  );
  await limit.map(mergeDuplicates(raised.flat()), verify);
  return result;
}

export function onModelError<T>(handle: (message: string) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ModelError) return handle(error.message);
    throw error;
  };
}
