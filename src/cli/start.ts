import { constants } from "node:os";
import { CommanderError } from "commander";
import { ModelError, messageOf, UserError } from "../core/errors.ts";
import { setUpFetch } from "../repo/network.ts";
import { failUnlessEnded } from "../repo/unfinished.ts";
import { EXIT } from "./exit.ts";
import { log } from "./log.ts";
import { program } from "./program.ts";

program.hook("preAction", setUpFetch);

// Exiting, unlike dying of the signal, removes worktrees and ends the project's commands. `serve` finishes its work.
program.hook("preAction", (_program, command) => {
  if (command.name() === "serve") return;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  // A command that `mcp` started must not spend on after the server is killed.
  process.once("disconnect", () => process.exit(EXIT.incomplete));
  process.channel?.unref();
});

// A reader such as `head` may leave early.
process.stdout.on("error", (error) => {
  if (error.code !== "EPIPE") throw error;
});

failUnlessEnded(program.parseAsync().catch(explain), EXIT.incomplete);

function explain(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.passed : EXIT.mistake;
  } else {
    const isKnown = error instanceof UserError;
    log(`pullproof: ${isKnown ? "" : "unexpected error: "}${messageOf(error)}`);
    if (!isKnown) console.error(process.env.PULLPROOF_DEBUG ? error : "Set PULLPROOF_DEBUG=1 to see where.");
    process.exitCode = isKnown && !(error instanceof ModelError) ? EXIT.mistake : EXIT.incomplete;
  }
}
