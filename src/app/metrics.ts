import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

export type Metrics = ReturnType<typeof createMetrics>;

/** No label names a repository, so the number of series stays fixed. */
export function createMetrics(busy: () => number) {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const named = (name: string, help: string) => ({ name: `pullproof_${name}`, help, registers: [registry] });
  return {
    registry,
    webhooks: new Counter({ ...named("webhooks_total", "Signed webhooks received"), labelNames: ["event"] }),
    reconciliations: new Histogram({
      ...named("reconciliation_seconds", "Time to bring a repository's woken subjects up to date"),
      labelNames: ["outcome"],
      buckets: [0.5, 2, 5, 15, 60, 300],
    }),
    sweepFailures: new Counter(named("sweep_failures_total", "Listings that a sweep could not read")),
    rateLimits: new Counter(named("rate_limits_total", "Requests that GitHub answered with a rate limit")),
    busy: new Gauge({
      ...named("busy", "Repositories being worked on and sweeps under way"),
      collect() {
        this.set(busy());
      },
    }),
  };
}
