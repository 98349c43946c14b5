import { type Command, Option } from "commander";
import { wholeNumber } from "../platform/terminal.ts";
import type { Offer } from "./print.ts";

/** Writing tests needs a model, which is a later area's. It refuses at once if there is none. */
export type OpenOffer = (repo: string) => Promise<Offer>;

const gathered = (name: string, all: string[] = []): string[] => [...all, name];

export function proveVerbs(program: Command, openOffer: OpenOffer): void {
  program
    .command("prove [commits]")
    .description(
      "show what the tests prove about BASE..HEAD, or by default the work since the default branch",
    )
    .option("--repo <folder>", "the repository", ".")
    .option("--test <command>", "a shell command that runs the tests, if no tool is found")
    .option("--junit <glob>", 'where that command writes its reports, if not to "$ASSAY_JUNIT"')
    .option("--check <name>", "a test that must prove the change; may be repeated", gathered)
    .addOption(
      new Option("--format <format>", "how to print it")
        .choices(["text", "json", "markdown", "sarif"])
        .default("text"),
    )
    .option("--budget <seconds>", "for each package's breaks", wholeNumber, 600)
    .option("--timeout <seconds>", "for one run of unbroken code", wholeNumber, 3600)
    .option("--fresh", "take no result from an earlier run")
    .addOption(
      new Option("--reproduce", "have the model write a test for each unnoticed break").conflicts(
        "test",
      ),
    )
    .addHelpText(
      "after",
      "\nExits with 0 on no finding, 1 on findings, and 2 when it could not run.",
    )
    .action(async (range, options) => {
      const offer = options.reproduce ? await openOffer(options.repo) : undefined;
      await (await import("./print.ts")).printProof({ ...options, range }, offer);
    });

  program
    .command("run-order", { hidden: true })
    .action(async () => (await import("./alone.ts")).runOrder());
}

export function reportVerbs(program: Command): Command {
  const report = program.command("report").description("read, make and upload CI reports");

  report
    .command("inspect <file>")
    .description("show what Assay reads in a report, or in a zip of reports")
    .option("--check <name>", "show only the tests that a criterion's check would name")
    .option("--json", "print JSON for programs")
    .action(async (file, options) => (await import("./inspect.ts")).inspect(file, options));

  report
    .command("run", { isDefault: true })
    .description("run the tests at the head, on the base's code, and with the change broken")
    .requiredOption("--test <command>", 'a shell command that writes JUnit to "$ASSAY_JUNIT"')
    .option("--junit <glob>", "where the command writes its reports, if not there")
    .option("--base <revision>", "the branch that the change is for; in CI, the pull request's")
    .option("--head <revision>", "the commit to test", "HEAD")
    .option("--repo <folder>", "where the command starts", ".")
    .option("--setup <command>", "run once in the scratch copy, before the tests")
    .option("--check <name>", "a check to try; may be repeated", gathered)
    .option("--checks <file>", "checks to try, one to a line")
    .option("--alone <command>", "a command that runs only the tests in $ASSAY_TEST_PATTERN")
    .option("--budget <seconds>", "for all the runs after the head's", wholeNumber, 600)
    .option("--timeout <seconds>", "for the setup, and for the head's run", wholeNumber, 3600)
    .option("--out <folder>", "where to write probe.json", "assay-report")
    .action(async (options) => (await import("./reporter/run.ts")).runReporter(options));

  return report;
}
