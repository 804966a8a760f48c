import yoctoSpinner from "yocto-spinner";
import { sumSpends } from "../core/cost.ts";
import type { Phase, Spend } from "../core/record.ts";
import { describeSpendBriefly, describeTime, underWayText } from "../report/words.ts";

interface Activity {
  phase: Phase;
  /** Those of the whole run, so phases that go side by side give the same. */
  spends(): Spend[];
}

const active = new Set<Activity>();
const spinner = yoctoSpinner({ handleSignals: false });
let ticker: NodeJS.Timeout | undefined;

// Ctrl-C ends in `process.exit`, and the spinner has hidden the cursor.
process.once("exit", () => {
  spinner.stop(["Stopped", ...paid()].join(" after ").concat("."));
});

function paid(): string[] {
  const spend = sumSpends([...active][0]?.spends() ?? []);
  return spend.requests > 0 ? [describeSpendBriefly(spend)] : [];
}

function refresh(): void {
  const doing = underWayText([...active].map(({ phase }) => phase));
  spinner.text = [doing, describeTime(performance.now()), ...paid()].join(" · ");
}

/** Gives the function that ends it. */
export function begin(activity: Activity): () => void {
  active.add(activity);
  refresh();
  spinner.start();
  ticker ??= setInterval(refresh, 250);
  return () => {
    active.delete(activity);
    if (active.size > 0) return;
    clearInterval(ticker);
    ticker = undefined;
    spinner.stop();
  };
}
