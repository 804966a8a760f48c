import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { FREE } from "../../../src/core/cost.ts";
import { lossesId } from "../../../src/core/deploy.ts";
import { parseConfig } from "../../../src/core/parse-config.ts";
import { createContext } from "../../../src/phases/context.ts";
import { runPhase } from "../../../src/phases/run.ts";
import { createRepo } from "../../support/repo.ts";

/** Deploys the second of two commits. */
async function deploy(ship, { before, files = { "app.txt": "new" }, inputs = () => ({}), more } = {}) {
  const repo = createRepo({ "app.txt": "old", ...before });
  const base = repo.git("rev-parse", "HEAD");
  repo.write(files);
  repo.commit();
  const head = repo.git("rev-parse", "HEAD");
  const config = parseConfig(JSON.stringify({ ship: { deploy: "true", e2e: "true", ...ship }, ...more }), "config");
  const job = { phase: "ship", key: "k", base, head, tip: head, baseWasHealthy: true, approvals: [] };
  const context = createContext({ repo: { dir: repo.dir }, config, cap: FREE, sandbox: true, log() {} });
  return runPhase({ ...job, ...inputs({ base, head }) }, context);
}

const stages = ({ steps }) => steps.map(({ stage, state }) => `${stage} ${state}`).join(", ");
const ONLY_OLD = "grep -q old app.txt";

test.each([
  [{ setup: "false" }, "not started", "setup failed"],
  [{ migrate: "false\ntrue" }, "migration failed", "migrate failed"],
  [{ migrate: "sleep 30", timeoutMinutes: 0.002 }, "interrupted", "migrate cut off"],
  [{ deploy: "kill -9 $$" }, "interrupted", "deploy cut off"],
  [{ deploy: ONLY_OLD }, "rolled back", "deploy failed, rollback passed, rollback passed"],
  [{ e2e: ONLY_OLD }, "rolled back", "deploy passed, canary failed, rollback passed, rollback passed"],
  [{ deploy: "false" }, "rollback failed", "deploy failed, rollback failed"],
])("%j ends as %s", async (ship, outcome, steps) => {
  const record = await deploy(ship);
  expect([record.outcome, stages(record)]).toEqual([outcome, steps]);
});

test("a first deploy has nothing to roll back to", async () => {
  const record = await deploy({ e2e: "false" }, { inputs: () => ({ baseWasHealthy: false }) });
  expect([record.outcome, stages(record)]).toEqual(["unhealthy", "deploy passed, canary failed"]);
});

test("neither an older commit nor one off the default branch is run", async () => {
  const older = await deploy({}, { inputs: ({ base, head }) => ({ base: head, head: base }) });
  expect(older).toMatchObject({ outcome: "outdated", steps: [] });
  await expect(deploy({}, { inputs: ({ base }) => ({ tip: base }) })).rejects.toThrow("not on the default branch");
});

test("an empty secret or a model's key stops it before it starts", async () => {
  vi.stubEnv("DEPLOY_KEY", "");
  onTestFinished(() => vi.unstubAllEnvs());
  await expect(deploy({ secrets: "DEPLOY_KEY" })).rejects.toThrow("DEPLOY_KEY is empty");
  await expect(deploy({ secrets: "OPENAI_API_KEY" })).rejects.toThrow("a deploy may not have");
});

test("turning the rule off does not let a loss through", async () => {
  const files = { "migrations/2.sql": "DROP TABLE notes;\n" };
  const record = await deploy({}, { files, more: { rules: { levels: { "destructive-migration": "off" } } } });
  expect(record).toMatchObject({
    outcome: "needs approval",
    steps: [],
    destructive: [expect.stringContaining("notes")],
  });
});

test.each([
  ["sql/2.sql", { migrations: "sql" }],
  ["sql/V2__drop.sql", {}],
  ["changelog/2.sql", {}],
])("%s with %j is a migration, to a revert's deploy as well", async (name, ship) => {
  const inputs = ({ base }) => ({ migrated: base });
  const { outcome } = await deploy(ship, { inputs, files: { [name]: "DROP TABLE notes;\n" } });
  expect(outcome).toBe("needs approval");
});

const PUSH = "prisma db push --accept-data-loss";
const RESET = "prisma migrate reset --force";
const SCHEMA = { "prisma/schema.prisma": "model Note {}\n" };
const TABLES = { "src/tables.ts": 'import { pgTable } from "drizzle-orm/pg-core";\n' };
const scripts = (entries, dir = ".") => ({ [`${dir}/package.json`]: JSON.stringify({ scripts: entries }) });
/** The commands end before they reach a tool, which is not installed. */
const unreached = (command) => `exit 0\n${command}`;

test.each([
  ["migrate", `npx ${PUSH}`, {}, SCHEMA, "edits to prisma/schema.prisma"],
  ["migrate", `npx ${PUSH}`, SCHEMA, { "prisma/schema.prisma": null }, "edits to prisma/schema.prisma"],
  ["migrate", "npx prisma@6 db push \\\n  --force-reset", {}, undefined, "--force-reset"],
  ["migrate", "npm run push -- --accept-data-loss", scripts({ push: "prisma db push" }), SCHEMA, PUSH],
  ["migrate", "drizzle-kit push --force", {}, TABLES, "edits to src/tables.ts"],
  ["migrate", "bin/rails db:schema:load db:seed", {}, undefined, "rails db:schema:load"],
  ["setup", "npm ci", scripts({ postinstall: PUSH }), SCHEMA, PUSH],
  ["deploy", "make live", { Makefile: "live: db\n\ttrue\ndb:\n\t@./db.sh\n", "db.sh": RESET }, undefined, "reset"],
  ["rollback", "python manage.py flush --noinput", {}, undefined, "flush"],
  ["e2e", "npm test", scripts({ pretest: RESET, test: "true" }), undefined, "reset"],
])("%s with %j waits for approval", async (stage, command, before, files, loss) => {
  expect(await deploy({ [stage]: unreached(command) }, { before, files })).toMatchObject({
    outcome: "needs approval",
    steps: [],
    destructive: [expect.stringContaining(loss)],
  });
});

test.each([
  [`npx ${PUSH}`, SCHEMA, undefined],
  ["npx prisma db push", {}, SCHEMA],
  [`# ${RESET}\nnpx prisma migrate deploy; ../elsewhere.sh; ./`, {}, SCHEMA],
  ["npx playwright test", scripts({ pretest: RESET }), undefined],
  ["make live", { Makefile: `live:\n\ttrue\nreset:\n\t${RESET}\n` }, undefined],
  ["rails db:migrate; rails db:schema:load_cache", {}, undefined],
])("%j loses nothing", async (command, before, files) => {
  expect(await deploy({ migrate: unreached(command) }, { before, files })).toMatchObject({ outcome: "healthy" });
});

test("a command that wipes the database runs once it is approved, and is not asked about where it is skipped", async () => {
  const [ship, before] = [{ migrate: "cd db && npm run wipe || true" }, scripts({ wipe: `: ${RESET}` }, "db")];
  const { destructive } = await deploy(ship, { before });
  const approved = ({ head }) => ({ approvals: [lossesId(head, destructive)] });
  expect(destructive).toHaveLength(1);
  expect(stages(await deploy(ship, { before, inputs: approved }))).toContain("migrate passed");
  expect((await deploy(ship, { before, inputs: ({ base }) => ({ migrated: base }) })).outcome).toBe("healthy");
});

test("migrate is skipped only where no migration is new since it ran", async () => {
  const inputs = ({ base }) => ({ migrated: base });
  expect(stages(await deploy({ migrate: "true" }, { inputs }))).not.toContain("migrate");
  const files = { "sql/2.sql": "SELECT 1;\n" };
  expect(stages(await deploy({ migrate: "true", migrations: "sql" }, { inputs, files }))).toContain("migrate passed");
});

test.each([
  ["a slow start", [[503], [200]], { graceSeconds: 600 }, {}, ""],
  ["one good answer and then a crash", [[200], [500]], { passes: 2 }, {}, "answered 500"],
  ["a redirect", [[302]], {}, {}, "answered 302, not 200"],
  ["another status", [[204]], {}, { status: 204 }, ""],
  ["other text", [[200, "down"]], {}, { text: "up" }, 'lacks the text "up"'],
  ["more JSON than is asked for", [[200, '{"db":{"ok":true,"ms":3}}']], {}, { json: { db: { ok: true } } }, ""],
  ["other JSON", [[200, '{"db":{"ok":"true"}}']], {}, { json: { db: { ok: true } } }, "lacks the JSON"],
  ["no JSON", [[200, "<html>"]], {}, { json: { ok: true } }, "lacks the JSON"],
])("the canary, with %s", async (_, replies, ship, check, fault) => {
  const server = createServer((_, response) => {
    const [status, body] = replies.length > 1 ? replies.shift() : replies[0];
    response.writeHead(status, { location: "/" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const health = [{ url: `http://127.0.0.1:${server.address().port}/`, ...check }];
  const { steps } = await deploy({ health, graceSeconds: 0, passes: 1, ...ship });
  expect(steps[1]).toMatchObject({ state: fault ? "failed" : "passed", output: expect.stringContaining(fault) });
});

test.each([
  ["ship: { deploy: x }", '"health" or "e2e"'],
  ["ship: { e2e: x }", "deploy"],
  ["ship: { deploy: x, health: example.com }", "https://"],
  ["ship: { deploy: x, health: $ADDRESS/up }", '"secrets"'],
])("%s is refused", (text, cause) => {
  expect(() => parseConfig(text, "config")).toThrow(cause);
});
