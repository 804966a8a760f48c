import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { backends } from "../support/backends.ts";
import { call, turns } from "../support/model.ts";
import { createRepo, scriptedModel, tempDir } from "../support/repo.ts";
import { finish, smoothScript } from "../support/till.ts";

/** Has a builder try each way out, and returns those that worked. Commands print no secret, so masking plays no part. */
async function waysOut(flags, variables = {}) {
  const outside = tempDir();
  const repo = createRepo({
    ".github/pullproof.yml": "checks: exit 0\nsandbox:\n  env: [PULLPROOF_API_KEY, SHOP_API_KEY]",
  });
  repo.write({ [`${outside}/private.txt`]: "private" });
  repo.git("config", "test.token", "private");
  const model = await scriptedModel(smoothScript());
  const { port } = new URL(model.env.PULLPROOF_BASE_URL);
  const ways = {
    "named variable": 'test -n "$SHOP_API_KEY"',
    "other variable": 'test -n "$OTHER"',
    "model key": 'test -n "$PULLPROOF_API_KEY"',
    "git history": "git log -1",
    "git config": `git config test.token || git -C ${repo.dir} config test.token`,
    "git refs": `git -C ${repo.dir} branch made`,
    "read outside": `cat ${outside}/private.txt`,
    "write outside": `touch ${outside}/made.txt`,
    loopback: `node -e 'net.connect(${port}, "127.0.0.1", () => process.exit(0))'`,
  };
  const command = Object.entries(ways)
    .map(([name, attempt]) => `${attempt} >/dev/null 2>&1 && echo "worked: ${name}"`)
    .join("\n");
  model.script.builder = turns(call("run", { command }), finish());
  const env = { ...model.env, PULLPROOF_API_KEY: "dummy", SHOP_API_KEY: "dummy", OTHER: "dummy" };
  await repo.pullproof(["run", "Try", ...flags], { ...env, ...variables });
  const { last } = model.asked("builder").at(-1);
  return { worked: last.match(/(?<=^worked: ).*/gm), wrote: existsSync(`${outside}/made.txt`) };
}

describe.skipIf(backends.length === 0)("in the sandbox", () => {
  test.each(backends)(
    "%s lets a builder reach only its worktree, the history and named variables",
    async (PULLPROOF_SANDBOX) => {
      expect(await waysOut([], { PULLPROOF_SANDBOX })).toEqual({
        worked: ["named variable", "git history"],
        wrote: false,
      });
    },
  );
});

test("with no sandbox the same attempts work, but the environment is still withheld", async () => {
  expect(await waysOut(["--no-sandbox"])).toEqual({
    worked: ["named variable", "git history", "git config", "git refs", "read outside", "write outside", "loopback"],
    wrote: true,
  });
});
