import { Octokit } from "@octokit/rest";
import { expect, onTestFinished, test, vi } from "vitest";
import { decide } from "../../src/core/decide.ts";
import { pinApiVersion } from "../../src/github/hub.ts";
import { takeSnapshot } from "../../src/github/snapshot.ts";
import { FAULTY, FINDING } from "../support/till.ts";
import { lastJob, oneStep, startWorld } from "../support/world.ts";

const config = { merge: { ci: ["tests"] } };
const idIn = (summary) => /id `(\w+)`/.exec(summary)[1];
const reply = (world, login, text) =>
  world.after(world.github.as(login).reply(world.pull().number, world.pull().threads[0].id, text));

test.each(["app", "workflows"])("with the %s, a reply closes a finding, on the record", async (way) => {
  const world = await startWorld({ way, config });
  const bystander = await world.maintainer.openIssue({ title: "Unrelated" });
  await world.openPull({ files: FAULTY });
  expect(world.gate()).toBe("failure");

  await reply(
    world,
    "maintainer",
    `/pullproof dismiss Refunds never get here.\nFixes #${bystander}, @everyone [skip ci]`,
  );
  expect(world.summary()).toMatch(/1 dismissed.*maintainer dismissed.*Refunds never get here/s);
  expect(world.pull().threads).toMatchObject([{ resolved: true }]);
  expect(world.github.sarifs().map(({ sarif }) => sarif.runs[0].results.length)).toEqual([1, 0]);

  const { number, head } = world.pull();
  await world.maintainer.setStatus(head, { context: "tests", state: "success" });
  await world.maintainer.review(number, "APPROVE");
  await world.say(`/pullproof merge ${head}`);
  const message = world.github.commitMessage(world.pull().mergeSha);
  expect(message).toContain(
    `maintainer dismissed "${FINDING.title}" (src/money.js:22) on pull request 2: Refunds never`,
  );
  expect(message).not.toMatch(/@everyone|\[skip ci|^Fixes/m);
  expect(world.github.issue(bystander).state).toBe("open");
  expect(world.phases()).toEqual(["review"]);
});

test("it takes a writer other than the author, a reason, and words that nobody has edited", async () => {
  const world = await startWorld({ config });
  const number = await world.openPull({ files: FAULTY });
  const [thread] = world.pull().threads;
  const colleague = world.github.as("colleague");

  await reply(world, "outsider", "/pullproof dismiss Fine by me.");
  await reply(world, "colleague", "/pullproof dismiss It is mine.");
  await reply(world, "maintainer", "/pullproof dismiss");
  const harmless = await reply(world, "maintainer", "Looking.");
  await colleague.editReviewComment(number, harmless, "/pullproof dismiss Not what was said.");
  await world.say("/pullproof dismiss Which one?");
  expect(world.summary()).toMatch(/colleague cannot dismiss the blocker.*gave no reason.*names no finding/s);
  expect(world.gate()).toBe("failure");

  await colleague.editReviewComment(number, thread.id, thread.body.replace(FINDING.title, "A mere nit"));
  await reply(world, "maintainer", "/pullproof dismiss Only a nit.");
  expect(world.gate()).toBe("failure");

  await world.say(`/pullproof dismiss ${idIn(world.summary())} Refunds never get here.`);
  expect(world.gate()).toBe("pending");
});

test("later pull requests are quiet for 30 days, and only while the dismissal itself stands", async () => {
  const world = await startWorld({ config });
  const { github } = world;
  const first = await world.openPull({ files: FAULTY });
  await reply(world, "maintainer", "/pullproof dismiss Refunds never get here.");
  await world.after(world.maintainer.close(first));

  const files = { ...FAULTY, "src/money.js": `// Lower\n${FAULTY["src/money.js"]}` };
  const second = await world.openPull({ branch: "again", files });
  expect(world.summary()).toContain(`on pull request ${first}: Refunds never get here`);
  expect(world.pull().threads).toEqual([]);

  const api = new (Octokit.plugin(pinApiVersion))({
    auth: github.tokenFor("maintainer"),
    baseUrl: github.url,
    log: { error() {} },
  });
  const hub = { api, at: { owner: github.owner, repo: github.repo } };
  const start = Date.now();
  onTestFinished(() => vi.useRealTimers());
  async function stateAfter(days) {
    vi.setSystemTime(start + days * 86_400_000);
    return decide((await takeSnapshot(hub, second)).facts).gate.conditions.review.state;
  }
  expect([await stateAfter(29), await stateAfter(31)]).toEqual(["pass", "fail"]);
  github.users.maintainer = "read";
  expect(await stateAfter(1)).toBe("fail");
});

test("the one-step review honours a dismissal, and with selfApprove the author's own", async () => {
  const world = await oneStep({ config: { merge: { selfApprove: true } } });
  await world.openPull({ files: FAULTY });
  await reply(world, "colleague", "/pullproof dismiss Refunds never get here.");
  await world.push({ "README.md": "More.\n" });
  expect(lastJob(world).conclusion).toBe("success");
  expect(world.summary()).toContain("No open findings; 1 dismissed");
  expect(world.pull().threads).toHaveLength(1);
});
