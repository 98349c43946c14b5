import { type Command, Option } from "commander";
import { wholeNumber } from "../../platform/terminal.ts";
import { requirementCommand } from "../requirements/requirement.ts";
import type { RunnerOptions } from "./options.ts";
import { presets } from "./presets.ts";
import type { RunReleases } from "./runner.ts";

const allowances = ["allowRead", "allowWrite"];

export function runnerVerbs(program: Command, runReleases: RunReleases): void {
  requirementCommand(program, "runner", "take approved work, and run your agent on it")
    .option("--agent <command>", "a shell command, which reads the prompt on standard input")
    .addOption(
      new Option("--preset <name>", "a known agent")
        .choices(Object.keys(presets))
        .conflicts("agent"),
    )
    .option("--setup <command>", "run before the agent; by default .assay/setup, if there is one")
    .option("--test <command>", "what runs the tests, if `assay prove` finds no tool")
    .option(
      "--prove-rounds <count>",
      "how often findings go back to the agent before the push",
      wholeNumber,
      2,
    )
    .option("--env <names...>", "more variables to pass to both")
    .option("--repo <folder>", "a clone of the project's repository", ".")
    .option("--remote <name>", "where to fetch and push", "origin")
    .option("--base <branch>", "the remote's default branch by default")
    .option("--work-dir <folder>", "where worktrees go")
    .option("--lanes <count>", "attempts at once; the project's lanes by default", wholeNumber)
    .option("--lease <seconds>", "how long it may go unheard", wholeNumber, 900)
    .option("--name <name>", "this machine's name by default")
    .option("--kinds <kinds...>", "take only these kinds of work")
    .option("--context-bytes <bytes>", "the largest packet that the agent takes", wholeNumber)
    .addOption(
      new Option("--cost-class <class>").choices(["free", "paid", "unknown"]).default("unknown"),
    )
    .option("--allow-read <paths...>", "more files and folders that both may read")
    .option("--allow-write <paths...>", "more that both may write")
    .addOption(new Option("--uncontained", "let both reach all that you can").conflicts(allowances))
    .addOption(
      new Option("--container <image>", "run the setup and the agent in Docker").conflicts([
        ...allowances,
        "uncontained",
      ]),
    )
    .option("--cpus <count>", "of the container; 2 by default", Number)
    .option("--memory-mb <size>", "of the container; 4096 by default", wholeNumber)
    .addOption(new Option("--network <mode>", "of the container").choices(["bridge", "none"]))
    .option("--dry-run", "print the docker run arguments, and claim nothing")
    .addOption(
      new Option("--release", "merge accepted work instead, with your credentials").conflicts([
        "agent",
        "preset",
        "container",
        "dryRun",
      ]),
    )
    .addOption(
      new Option("--merge-method <method>", "with --release")
        .choices(["merge", "squash", "rebase"])
        .default("merge"),
    )
    .option("--once", "take what is ready now, see it through, and exit")
    .action(async (options: RunnerOptions) =>
      (await import("./start.ts")).startRunner(options, runReleases),
    );
}
