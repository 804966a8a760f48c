import { Document } from "yaml";
import type { Choices } from "./choices.ts";
import type { Runner } from "./ci/runner.ts";
import { YAML_STYLE } from "./templates.ts";

const HOME = "pullproof/pullproof";
export const MANUAL = `https://github.com/${HOME}/blob/main/docs`;
const HEADER = `# yaml-language-server: $schema=https://raw.githubusercontent.com/${HOME}/main/pullproof.schema.json
# Every setting is optional: ${MANUAL}/config.md
format: 1`;

const REVIEW = `review:
  failOn: critical # the lowest severity that blocks: critical, warning or note`;

const CHECKS = `# No test command was found. Name yours, and what installs the dependencies:
# setup: make deps
# checks: make test`;

export interface Found {
  ci: string[];
  runner: Runner;
  hasChecks: boolean;
  /** A suggested `ship` section, as a comment. */
  ship?: string;
}

/** One line, whatever the names hold. */
const inline = (list: unknown[]) =>
  new Document(list, { flow: true }).toString({ ...YAML_STYLE, doubleQuotedAsJSON: true }).trim();

export function starterConfig(choices: Choices, { ci, runner, hasChecks, ship }: Found): string {
  if (choices.way === "review") return `${HEADER}\n\n${REVIEW}\n`;
  const { selfApprove, skipPushWorkflows } = choices;
  const lines = (...all: (string | false)[]) => all.filter(Boolean).join("\n");
  const names = Object.keys(runner.env);
  const sections = [
    HEADER,
    !hasChecks && CHECKS,
    REVIEW,
    lines(
      "merge:",
      "  mode: approved # approved, auto or never",
      `  ci: ${inline(ci)} # workflows or checks that must pass; with none, Pullproof runs the tests itself`,
      selfApprove !== undefined &&
        `  selfApprove: ${selfApprove} # whether you may approve your own pull requests, by comment`,
      skipPushWorkflows !== undefined &&
        `  skipPushWorkflows: ${skipPushWorkflows} # whether to merge, though that starts no push workflow`,
    ),
    runner.ports.length > 0 &&
      lines(
        "# What the tests may reach and read: the services and variables in pullproof-work.yml.",
        "sandbox:",
        `  ports: ${inline(runner.ports)}`,
        names.length > 0 && `  env: ${inline(names)}`,
      ),
    ship && `# To deploy each merge, read ${MANUAL}/ship.md and fill this in.\n${ship}`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
