import { describe, expect, test } from "vitest";
import { call, turns } from "../support/model.ts";
import { sandboxed } from "../support/sandbox.ts";
import { ISSUE, PLAN, RED, tillFiles } from "../support/till.ts";
import { commandIn, startWorld } from "../support/world.ts";

describe.skipIf(!sandboxed)("a plan", () => {
  test("is asked about, answered, revised and approved, and just that version is built, once", async () => {
    const planner = ({ prompt }) => {
      if (prompt.includes("Say so in the summary"))
        return call("plan", { ...PLAN, summary: "The first get the cents." });
      return call(
        "plan",
        prompt.includes("The first people") ? PLAN : { ...PLAN, questions: ["Who gets the odd cent?"] },
      );
    };
    const world = await startWorld({ script: { planner } });
    const { github } = world;
    const plans = () => world.phases().filter((phase) => phase === "plan").length;
    // It is opened with its label, so two events arrive.
    const issue = await world.after(world.maintainer.openIssue({ ...ISSUE, labels: ["pullproof:plan"] }));
    expect(world.status(issue)).toContain("Who gets the odd cent?");

    await world.say("@colleague do you know?", issue);
    await world.say("The last people.", issue, "outsider");
    await world.say("/pullproof plan As a bot says.", issue, "other[bot]");
    expect(plans()).toBe(1);
    await world.say("The first people.", issue);
    const outdated = commandIn(world.status(issue));
    expect(world.model.asked("planner").at(-1).prompt).not.toContain("The last people");

    await world.say("I will read this tomorrow.", issue);
    const feedback = await world.say("/pullproof plan Say so in the summary.", issue);
    await world.say(outdated, issue);
    await world.after(world.maintainer.editComment(feedback, "Never mind."));
    expect(world.phases()).toEqual(["plan", "plan", "plan"]);

    await world.say(commandIn(world.status(issue)), issue);
    expect(world.model.asked("builder")[0].prompt).toContain("The first get the cents.");
    expect([plans(), github.pulls().length]).toEqual([3, 1]);
  });

  test("and its build are told what earlier commits learned about their files", async () => {
    const world = await startWorld({
      script: { planner: turns(call("read", { path: "src/money.js" }), call("plan", PLAN)) },
    });
    const message = "Count cents (#1)\n\n* Count\n\nRejected: floats, which drift\n\n* Tidy up";
    await world.maintainer.push("main", { "src/money.js": `${tillFiles["src/money.js"]}// In cents.\n` }, { message });
    await world.after(world.maintainer.push("main", { "NOTES.md": "Later." }));
    await world.labelIssue();
    expect(world.model.asked("planner")[1].last).toContain("Rejected: floats, which drift");
    expect(world.model.asked("builder")[0].prompt).toContain("Rejected: floats, which drift");
  });

  test("is not paid for while the base is red, and starts from the commit that mends it", async () => {
    const world = await startWorld({ files: RED });
    const issue = await world.labelIssue({ label: "pullproof:plan" });
    expect(world.status(issue)).toMatch(/already fail.*npm test exited 1.*leftover cents/s);
    expect(world.model.requests).toEqual([]);

    await world.after(world.maintainer.push("main", { "test/split.test.js": null }));
    expect(world.phases()).toEqual(["plan", "plan"]);
  });
});
