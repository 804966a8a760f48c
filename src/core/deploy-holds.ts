// Why a deploy waits for a person, and what they should look at.
import type { DeployStep } from "./deploy.ts";
import type { Attempt, Reason } from "./facts.ts";
import { RETRY } from "./progress.ts";
import type { ShipRecord } from "./record.ts";
import type { Merge } from "./shipping.ts";
import { shortId } from "./text.ts";

const CANCEL = "/pullproof cancel";
const DATABASE = "Check which migrations the database has, and finish or undo one that is half applied.";
const LIVE = "Check which version is live, that it works, and that no deploy is still under way.";

const CUT_OFF: Record<DeployStep["stage"], [string, string]> = {
  setup: ["during set-up, before anything was migrated or deployed", "Read its log."],
  migrate: ["during the migration, and nothing was deployed", DATABASE],
  deploy: ["during the deploy, after any migration had finished", LIVE],
  canary: ["during the canary, so this commit is deployed and may not work", LIVE],
  rollback: ["during the rollback", LIVE],
};

export function awaitsWriter(id: string, { destructive }: ShipRecord): Reason {
  return {
    state: "wait",
    text: "This deploy can destroy data, so nothing has run, and later deploys wait.",
    remedy: "Back the data up, then comment:",
    command: `/pullproof approve ${shortId(id)}`,
    children: destructive.map((text) => ({ state: "wait", text })),
  };
}

export function awaitsMending({ commit }: Merge, faulty: Merge): Reason {
  return {
    state: "wait",
    text: `It includes pull request ${faulty.pull}, which was rolled back.`,
    remedy: "It goes out once that one's revert is merged. If this mends the fault, comment:",
    command: `/pullproof approve ${shortId(commit)}`,
  };
}

export function awaitsLook(attempt: Attempt, record: ShipRecord | undefined): Reason {
  const [text, remedy] = whatHappened(attempt, record);
  const children: Reason[] = [
    { state: "wait", text: "To deploy this commit again, comment:", command: RETRY },
    { state: "wait", text: "To give up on it and let later deploys go on, comment:", command: CANCEL },
  ];
  return { state: "fail", text, remedy, children };
}

function whatHappened({ url, expired }: Attempt, record: ShipRecord | undefined): [string, string] {
  const wait = "Later deploys wait.";
  if (!record) {
    const what = expired ? "The run's record has expired" : url ? "The run left no record" : "No run appeared";
    return [
      `${what}, so it is not known how far it got. It is not repeated, and later deploys wait.`,
      `Read its log in the Actions tab. ${DATABASE} ${LIVE}`,
    ];
  }
  const base = shortId(record.base);
  switch (record.outcome) {
    case "rolled back":
      return [
        `It failed, and ${base} is live again and healthy. No migration was undone.`,
        "Later deploys wait until it is reverted or mended.",
      ];
    case "rollback failed":
      return [`It failed, and so did the rollback to ${base}. The service may be down. ${wait}`, "Restore it by hand."];
    case "unhealthy":
      return [`It failed, and no earlier deploy is known to be healthy, so nothing was rolled back. ${wait}`, LIVE];
    case "migration failed":
      return [`The migration failed, so nothing was deployed. ${wait}`, DATABASE];
    case "interrupted": {
      const [when, check] = CUT_OFF[record.steps.at(-1)?.stage ?? "setup"];
      return [`It was cut off ${when}. It is not repeated, and later deploys wait.`, check];
    }
    default:
      return [
        `This try migrated and deployed nothing. ${record.error ?? ""}`,
        "The next merge tries again, unless an earlier try got further.",
      ];
  }
}
