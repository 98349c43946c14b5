import { type Command, Option } from "commander";
import { type ClientOptions, clientCommand, clientFor } from "../../platform/client/command.ts";
import { printable, printJson } from "../../platform/terminal.ts";
import { worstFirst } from "./report.ts";
import type { ReviewOptions } from "./review.ts";

export function reviewVerbs(program: Command): void {
  program
    .command("review [commits]")
    .description(
      "review BASE..HEAD or one commit (by default the latest), with no server to set up",
    )
    .option("--repo <folder>", "the repository", ".")
    .option("--staged", "review what is staged instead")
    .addOption(
      new Option("--work", "review the work since the default branch, committed or not").conflicts(
        "staged",
      ),
    )
    .option("--summary", "also say what the change does")
    .option("--quiet", "print no report as text if it has no problem and nothing failed")
    .option("--fix", "apply the fixes that problems carry to the working tree")
    .addOption(
      new Option("--format <format>", "how to print it")
        .choices(["text", "json", "sarif"])
        .default("text"),
    )
    .addOption(
      new Option("--fail-on <severity>", "the mildest problem that exits with 1")
        .choices(worstFirst)
        .default("trivial"),
    )
    .option(
      "--ignore <glob>",
      "a path that no practice sees; may be repeated",
      (glob: string, earlier: string[] = []) => [...earlier, glob],
    )
    .option("--reproduce", "have the model write a test for each defect, and run it contained")
    .addHelpText(
      "after",
      `
Exits with 0 when clean, 1 on problems, and 2 when it could not run.
Practices in .assay/practices/ are read. A comment "assay: intended" marks a line as meant.
ASSAY_MODEL_BASE_URL, ASSAY_MODEL_NAME and ASSAY_MODEL_API_KEY turn a model on.`,
    )
    .action(async (range: string | undefined, options: ReviewOptions) => {
      const told = { ...options, say: (line: string) => console.error(printable(line)) };
      await (await import("./review.ts")).review(range, told);
    });

  clientCommand(program, "sarif <review>", "print a server's review or scan as SARIF").action(
    async (id: string, options: ClientOptions) => {
      printJson(await clientFor(options).get(`/reviews/${encodeURIComponent(id)}/sarif`));
    },
  );
}
