import { decide } from "../core/decide.ts";
import { UserError } from "../core/errors.ts";
import { takeSnapshot } from "../github/snapshot.ts";
import type { Verdict } from "./gate.ts";
import { readAboutPull } from "./personal-hub.ts";

/** Derives a pull request's gate as the controller does, and writes nothing. */
export function pullVerdict(pr: string): Promise<Verdict> {
  return readAboutPull(pr, async (hub, number) => {
    const { facts } = await takeSnapshot(hub, number);
    const { gate, holds = [] } = facts?.pull ? decide(facts) : {};
    if (!gate) throw new UserError(`#${number} is not an open pull request in ${hub.at.owner}/${hub.at.repo}.`);
    return { gate, holds };
  });
}
