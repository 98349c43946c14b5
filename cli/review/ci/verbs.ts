import { type Command, Option } from "commander";
import { wholeNumber } from "../../platform/terminal.ts";
import { worstFirst } from "../examine/report.ts";

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function ciVerbs(program: Command): void {
  program
    .command("ci")
    .description("review and prove a pull request from a CI job, and post both")
    .option("--repo <folder>", "the repository", ".")
    .option("--base <ref>", "what to compare with; by default, the pull request's base")
    .option("--dry-run", "print the Markdown, and ask nothing of a forge")
    .addOption(
      new Option("--fail-on <severity>", "the mildest problem or finding that exits with 1")
        .choices([...worstFirst, "never"])
        .default("trivial"),
    )
    .addOption(
      new Option("--write-proof <file>", "only run the tests, and save what they show").conflicts([
        "proof",
        "dryRun",
      ]),
    )
    .option("--proof <file>", "post a saved proof, and run no test")
    .option("--no-proof", "post the review alone")
    .addOption(
      new Option(
        "--reproduce",
        "have the model write a test for each defect and unnoticed break",
      ).conflicts("writeProof"),
    )
    .option("--test <command>", "a shell command that runs the tests, if no tool is found")
    .option("--junit <glob>", 'where that command writes its reports, if not to "$ASSAY_JUNIT"')
    .option("--budget <seconds>", "for each package's breaks", wholeNumber, 600)
    .option("--env <name>", "a variable that contained tests need; may be repeated", repeated)
    .option("--ignore <glob>", "a path that no practice sees; may be repeated", repeated)
    .option("--account <login>", "who the token posts as, if the forge will not say")
    .addHelpText(
      "after",
      `
Exits with 0 when it passes, 1 on problems or findings, and 2 when anything could not run or be posted.
The token is read from ASSAY_FORGE_TOKEN. ASSAY_MODEL_* turn a model on, as for \`assay review\`.`,
    )
    .action(async (options) => (await import("./ci.ts")).runCi(options));
}
