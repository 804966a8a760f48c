import { Command, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { examplesOf } from "./examples.ts";

export const program = new Command("pullproof")
  .description(manifest.description)
  .version(manifest.version)
  .showSuggestionAfterError()
  .addHelpText("afterAll", ({ command }) => examplesOf(command.name()))
  .exitOverride();

const options = {
  base: () =>
    new Option("--base <ref>", "the branch to compare with (default: the remote's default branch, main or master)"),
  config: () => new Option("--config <file>", "use this config in place of the base's"),
  model: () =>
    new Option("--model <provider/id>", "a model to use; repeat it for more").argParser(
      (name, names: string[] = []) => [...names, name],
    ),
  approveSetup: () =>
    new Option("--approve-setup", "let the change's own set-up run with the network and your registry credentials"),
  format: (...names: string[]) =>
    new Option("--format <format>", "how to print the result").choices(names).default(names[0]),
  sandbox: () => new Option("--no-sandbox", "run the project's code with your own rights"),
};

// Each command loads its own code, so that --help and --version start at once.
program
  .command("review")
  .description("review a change; without --head, the working tree")
  .addOption(options.base())
  .option("--head <ref>", "the commit to review")
  .addOption(
    new Option("--pr <number>", "fetch and review a pull request; posts nothing").conflicts(["base", "head", "all"]),
  )
  .addOption(new Option("--tier <tier>", "review at this depth, whatever the risk").choices(["low", "medium", "high"]))
  .addOption(
    new Option("--staged", "review only what the next commit would add").conflicts(["head", "pr", "all", "reproduce"]),
  )
  .option("--all", "review every file, not a change")
  .addOption(
    new Option("--update-baseline", "with --all, accept today's findings so that only new ones are shown").implies({
      all: true,
    }),
  )
  .option("--reproduce", "prove serious findings with a test, which runs the project's code in the sandbox")
  .addOption(options.sandbox())
  .addOption(
    new Option("--estimate", "print the likely cost, and spend nothing").conflicts(["output", "updateBaseline"]),
  )
  .option("--fresh", "reuse nothing from earlier reviews")
  .option("--no-models", "run the rules alone")
  .option("--sarif <files...>", "show other tools' findings on the changed lines too")
  .addOption(options.model())
  .addOption(options.config())
  .addOption(options.format("text", "json", "markdown", "sarif"))
  .option("--output <file>", "write the result to a file")
  .action(async (flags) => {
    process.exitCode = await (await import("./review.ts")).review(flags);
  });

program
  .command("run")
  .description("plan, build, check and review a task, on a new local branch")
  .argument("[task]", "what to do")
  .option("--plan-only", "write the plan to a file that you can edit, and stop")
  .addOption(new Option("--output <file>", "where to write that plan").implies({ planOnly: true }))
  .addOption(new Option("--plan <file>", "build exactly this plan").conflicts(["planOnly", "output", "feedback"]))
  .option("--metric <name>", "run an experiment that improves this metric from the config")
  .option("--feedback <text>", "answer the plan's questions, or ask for a change to it")
  .addOption(new Option("--fresh", "start over, though this task has an unfinished run").conflicts("feedback"))
  .option("--base <ref>", "the commit to start from", "HEAD")
  .addOption(options.model())
  .addOption(options.config())
  .addOption(options.sandbox())
  .addOption(options.approveSetup())
  .action(async (task, flags) => {
    process.exitCode = await (await import("./run.ts")).run(task, flags);
  });

program
  .command("ask")
  .description("answer a question about the repository, with checked citations")
  .argument("[question...]")
  .addOption(
    new Option("--council <strategy>", "have several models answer").choices([
      "consensus",
      "debate",
      "chain",
      "fastest",
    ]),
  )
  .option("--ideas", "brainstorm, and rank by impact, confidence and ease")
  .option("--head <ref>", "the commit to ask about (default: the working tree)")
  .addOption(options.model())
  .addOption(options.config())
  .addOption(options.format("text", "json", "markdown"))
  .action(async (words, flags) => {
    process.exitCode = await (await import("./ask.ts")).ask(words, flags);
  });

program
  .command("runs")
  .description("list local runs and reviews, with each phase's outcome, time and cost")
  .argument("[id]", "show this one alone")
  .addOption(options.format("text", "json"))
  .addOption(new Option("--html", "make one page with the timeline, evidence, findings and cost").conflicts("format"))
  .addOption(new Option("--output <file>", "where to write that page").implies({ html: true }).conflicts("format"))
  .action(async (id, flags) => (await import("./runs.ts")).runs(id, flags));

program
  .command("why")
  .description("show the reasons that commits give, for a path or some words")
  .argument("<path or words...>")
  .addOption(options.format("text", "json"))
  .action(async (terms, flags) => (await import("./why.ts")).why(terms, flags));

program
  .command("fix")
  .description("commit fixes for the review's findings on this branch, keeping those that pass the checks")
  .addOption(options.base())
  .addOption(options.model())
  .addOption(options.config())
  .addOption(options.sandbox())
  .addOption(options.approveSetup())
  .action(async (flags) => {
    process.exitCode = await (await import("./fix.ts")).fix(flags);
  });

program
  .command("gate")
  .description("say whether the recorded evidence would let a commit merge")
  .addOption(options.base())
  .option("--head <ref>", "the commit to judge", "HEAD")
  .option("--check", "run the project's checks first, and record them")
  .addOption(
    new Option("--pr <number>", "judge a pull request, from GitHub alone").conflicts([
      "base",
      "head",
      "check",
      "config",
    ]),
  )
  .addOption(options.config())
  .addOption(options.sandbox())
  .addOption(options.approveSetup())
  .addOption(options.format("text", "json"))
  .action(async (flags) => {
    process.exitCode = await (await import("./gate.ts")).gate(flags);
  });

program
  .command("init")
  .description("write the workflows and a config for this repository; never overwrites your work")
  .option("-y, --yes", "ask nothing")
  .option("--app", "for the GitHub App, which needs only the work workflow")
  .addOption(
    new Option("--review-only", "the one-step review alone, which never merges").conflicts(["app", "selfApprove"]),
  )
  .addOption(
    new Option("--provider <name>", "whose models (default: the one whose key is set, or anthropic)").choices([
      "anthropic",
      "openai",
      "google",
      "compatible",
    ]),
  )
  .option("--branch <name>", "the default branch (default: the remote's, main or master)")
  .option("--self-approve", "let authors approve their own pull requests")
  .addOption(
    new Option("--skip-push-workflows", "merge, though that starts no push workflow").conflicts(["app", "reviewOnly"]),
  )
  .addOption(
    new Option("--agents [names...]", "instead, add the MCP server to these coding agents' files (default: all)")
      .choices(["claude", "codex", "cursor", "gemini", "opencode"])
      .conflicts(["app", "reviewOnly", "provider", "branch", "selfApprove", "skipPushWorkflows"]),
  )
  .option("--dry-run", "print the files, and write nothing")
  .action(async (flags) => (await import("./init.ts")).init(flags));

program
  .command("doctor")
  .description("check the config, models, sandbox, commands, workflows and GitHub's settings")
  .option("--offline", "ask neither GitHub nor a model")
  .addOption(options.format("text", "json"))
  .action(async (flags) => {
    process.exitCode = await (await import("./doctor.ts")).doctor(flags);
  });

program
  .command("config")
  .description("print the settings in force, with the defaults filled in")
  .addOption(new Option("--base <ref>", "the branch whose config to read (default: the default branch)"))
  .addOption(options.config())
  .addOption(options.format("yaml", "json"))
  .action(async (flags) => (await import("./config.ts")).config(flags));

program
  .command("mcp")
  .description("serve review, gate and why to a coding agent, over stdio")
  .argument("[folder]", "the repository", ".")
  .addOption(options.base())
  .addOption(options.config())
  .action(async (folder, flags) => (await import("./mcp/server.ts")).serveMcp(folder, flags));

program
  .command("serve")
  .description("run the GitHub App; needs APP_ID, PRIVATE_KEY or PRIVATE_KEY_PATH, and WEBHOOK_SECRET")
  // A variable that is set to nothing is not set. An empty host would mean every address.
  .option("--port <number>", "the port to listen on, or set PORT", process.env.PORT || "3000")
  .option("--host <address>", "the address to listen on, or set HOST", process.env.HOST || "127.0.0.1")
  .action(async (flags) => (await import("./serve.ts")).serveApp(flags));

program
  .command("register")
  .description("register the GitHub App through your browser, and save its credentials")
  .requiredOption("--url <address>", "the public address at which `serve` will run")
  .option("--org <name>", "the organisation that will own the App (default: you)")
  .option("--output <file>", "where to save the credentials", "pullproof.env")
  .action(async (flags) => (await import("./register.ts")).register(flags));
