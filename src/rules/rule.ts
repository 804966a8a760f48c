import type { Severity } from "../core/finding.ts";
import type { RulesConfig } from "../core/rules-config.ts";
import { clip, oneLine } from "../core/text.ts";
import type { Change } from "./change.ts";
import type { Code, CodeFile } from "./code/code.ts";
import type { Cue } from "./code/cues.ts";
import type { Outline } from "./outline/pieces.ts";

export interface Rule {
  title: string;
  cwe?: number;
  severity: Severity;
  /** Whether a finding is near-certain, so that it may block with no model's word. */
  certain: boolean;
  /** What turns on a rule that is off by default: the strict profile, or the setting that it needs. */
  needs?: "strict" | "maxFileLines" | "boundaries" | "palette";
  help: string;
  remedy: string;
  /** Whether it also reads tests, examples and vendored code, where unsafe code is usual and harmless. */
  everywhere?: boolean;
  /** Finds faults in one file. Those that the base had too are dropped. */
  inCode?(file: CodeFile, config: RulesConfig): Hit[];
  /** `inCode` finds nothing in a file that meets none of these. With no `cues`, every edited file is parsed whole. */
  cues?(file: Outline, change: Change): Cue[] | Promise<Cue[]>;
  /** Whether a fault shows in one function and the values that it reads, so that edits elsewhere cannot cause one. */
  isLocal?: boolean;
  /** Finds faults in the change as a whole. */
  inChange?(change: Change): Report[] | Promise<Report[]>;
}

export interface Hit {
  at: Code;
  message: string;
  /** The other code that makes it a fault. */
  trail?: Code[];
  /** What tells it from other faults in the file. The default is the code itself. */
  identity?: string;
  /** Makes a certain rule's finding uncertain. */
  doubtful?: boolean;
  severity?: Severity;
  /** A test that needs other files. It runs only for what the change introduces. */
  provided?(change: Change): Promise<boolean>;
}

export interface Report {
  path: string;
  line: number;
  message: string;
  /** What the finding's id is made from, so it should outlast edits around it. */
  code: string;
  doubtful?: boolean;
  /** In place of the rule's own. The config still wins. */
  severity?: Severity;
}

export function reportAt(at: Code, message: string): Report {
  return { path: at.file.path, line: at.line, message, code: at.text };
}

export function excerpt(node: Code): string {
  return `\`${clip(oneLine(node.text.slice(0, 200)), 60).replaceAll("`", "'")}\``;
}
