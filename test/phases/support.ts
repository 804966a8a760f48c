import { call, report, verdict } from "../support/model.ts";
import { createRepo, scriptedModel } from "../support/repo.ts";

/** A repository with `base` on main and `change` on the branch pr, and a model that reports nothing unless told to. */
export async function startReview(base, change, script = {}) {
  const repo = createRepo(base);
  repo.git("checkout", "-b", "pr");
  repo.commit(change);
  const model = await scriptedModel({ reviewer: () => report(), verifier: () => verdict("confirmed"), ...script });

  /** The record, with the exit code and the requests that this run made. */
  async function review(...flags) {
    const before = model.requests.length;
    const { stdout, stderr, exitCode } = await repo.pullproof(["review", "--format", "json", ...flags], model.env);
    const asked = model.requests.slice(before);
    return {
      ...(stdout && JSON.parse(stdout)),
      stderr,
      exitCode,
      asked,
      prompts: asked.map(({ prompt }) => prompt).join("\n"),
    };
  }
  return { repo, model, review };
}

export const claim = (path, quote, more = {}) => ({
  path,
  quote,
  severity: "critical",
  category: "logic",
  title: `Fault in ${path}`,
  body: "It fails.",
  ...more,
});

/** Raises each claim whose quote is an added line of the packet. */
export const raising =
  (...claims) =>
  ({ prompt }) =>
    report(...claims.filter(({ quote }) => prompt.includes(`+${quote}`)));

/** Makes the calls in its first turn, and then reports nothing. */
export const lookingUp =
  (...calls) =>
  ({ turn }) =>
    turn === 0 ? calls.map(([name, input]) => call(name, input)) : report();

export const toolAnswers = ({ asked }) =>
  asked
    .at(-1)
    .body.messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);

export const states = ({ files }) => Object.fromEntries(files.map(({ path, state }) => [path, state]));

export const fn = (name, body) =>
  `export function ${name}(value) {\n  // Step one.\n  // Step two.\n  // Step three.\n  ${body}\n}\n\n`;
