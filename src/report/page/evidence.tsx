import type { Reason } from "../../core/facts.ts";
import type { Finding } from "../../core/finding.ts";
import { describeCheck } from "../../core/gate-tests.ts";
import { planText } from "../../core/plan.ts";
import { describeRun, type PhaseRecord, type ReviewRecord } from "../../core/record.ts";
import { listSome, shortId } from "../../core/text.ts";
import { askText } from "../ask.ts";
import { experimentText } from "../experiment.ts";
import { scrutinyLines } from "../plan.ts";
import { reviewEnding } from "../terminal.ts";
import { headOf, place, rank, reviewVerdict } from "../words.ts";
import { Folded, Outcome, Output, Prose, Reasons } from "./parts.tsx";
import type { RunPhase } from "./run.ts";

const MOST_PATHS = 200;

export function Evidence({ phase, outcome, record }: RunPhase) {
  return (
    <div class="card">
      <h4>
        {phase} {record && <code>{headOf(record)}</code>} <Outcome outcome={outcome} />
      </h4>
      {record ? <Recorded record={record} /> : <p>It has left no record.</p>}
    </div>
  );
}

function Recorded({ record }: { record: PhaseRecord }) {
  switch (record.phase) {
    case "ship":
      return <Prose text={record.outcome} />;
    case "plan": {
      const { plan, error, risk } = record;
      if (!plan) return <Prose text={error} />;
      return (
        <>
          <Prose text={`${plan.title} (${risk.tier} risk)`} />
          <Reasons reasons={plan.questions.map((text) => ({ state: "wait", text }))} />
          <Folded title="The plan">
            <Prose text={[planText(plan), ...scrutinyLines(record)].join("\n")} />
          </Folded>
        </>
      );
    }
    case "build": {
      const { error, summary, stuck, paths, fixes, experiment } = record;
      const fates = fixes.map(
        ({ title, dropped }): Reason => ({
          state: dropped ? "fail" : "pass",
          text: dropped ? `${title}: ${dropped}` : title,
        }),
      );
      return (
        <>
          <Prose text={error ?? summary} />
          {stuck && <Prose text={`Not finished: ${stuck}`} />}
          {experiment && <Prose text={experimentText(experiment)} />}
          <Reasons reasons={fates} />
          <p class="quiet">{paths.length > 0 ? `Changes ${listSome(paths, 20)}` : "No change"}</p>
        </>
      );
    }
    case "ask":
      return <Prose text={askText(record)} />;
    case "check":
      return (
        <>
          <Reasons reasons={[describeCheck(record, `on ${shortId(record.head)}`, "", false)]} />
          {[...record.commands, ...record.settings.failures].map((run) => (
            <Folded title={`Output: ${describeRun(run)}`}>
              <Output text={run.output} />
            </Folded>
          ))}
        </>
      );
    case "review": {
      const [verdict, ...details] = reviewEnding(record, MOST_PATHS);
      return (
        <>
          <p>{verdict}</p>
          <p class="quiet prose">{details.join("\n")}</p>
        </>
      );
    }
  }
}

/** Those of the last review are the ones that stand. */
export function Findings({ reviews }: { reviews: ReviewRecord[] }) {
  const [last, ...earlier] = reviews.toReversed();
  if (!last) return null;
  return (
    <>
      <h3>Findings</h3>
      <p>
        <code>{headOf(last)}</code>: {reviewVerdict(last)}.
      </p>
      {last.findings.map(findingCard)}
      {earlier
        .filter(({ findings }) => findings.length > 0)
        .map((review) => (
          <Folded title={`Earlier, on ${shortId(review.head)}: ${reviewVerdict(review)}`}>
            {review.findings.map(findingCard)}
          </Folded>
        ))}
    </>
  );
}

function findingCard(finding: Finding) {
  const { title, body, severity, category, suggestion, reproduction, notReproduced } = finding;
  return (
    <div class="card">
      <h4>{title}</h4>
      <p class="quiet">
        <code>{place(finding)}</code> · {category} ·{" "}
        <span class={{ critical: "fail", warning: "wait", note: "skip" }[severity]}>{rank(finding)}</span>
      </p>
      <Prose text={body} />
      {suggestion !== null && (
        <Folded title="Suggested change">
          <Output text={suggestion} />
        </Folded>
      )}
      {reproduction && (
        <Folded title={`The failing test, ${reproduction.path}`}>
          <Output text={reproduction.test} />
          <Output text={`$ ${reproduction.command}\n${reproduction.output}`} />
        </Folded>
      )}
      {notReproduced && <p class="quiet">Not reproduced: {notReproduced}</p>}
    </div>
  );
}
