import type { Phase, PhaseRecord, Spend } from "../../core/record.ts";
import type { Titled } from "../words.ts";

/** One local run, review, fix or question, as the page shows it. */
export interface Run {
  id: string;
  kind: string;
  title: string;
  startedAt: string;
  outcome: string;
  branch: string | null;
  phases: RunPhase[];
}

export interface RunPhase {
  phase: Phase;
  outcome: string;
  startedAt: string;
  durationMs: number;
  spend: Spend;
  byModel: Record<string, Spend>;
  /** Absent while it runs, and after a kill. */
  record?: Titled<PhaseRecord>;
}
