import type { Command } from "commander";
import { clientCommand } from "../../platform/client/command.ts";
import { wholeNumber } from "../../platform/terminal.ts";
import type { PracticeOptions } from "./commands.ts";
import type { DraftOptions } from "./draft.ts";

const commands = () => import("./commands.ts");

export function practicesVerbs(program: Command): void {
  const practices = program.command("practices").description("list, edit and try practices");
  const project = ["--project <slug>", "one project's, instead of the workspace's"] as const;
  const shipped = ["--catalogue", "the catalogue as it ships, with no server"] as const;
  const folder = ["--dir <folder>", "where the files are (default: .assay/practices)"] as const;

  clientCommand(practices, "list", "list practices, on and off")
    .option(...project)
    .option(...shipped)
    .action(async (options: PracticeOptions) => (await import("./commands.ts")).list(options));

  clientCommand(
    practices,
    "pull [slugs...]",
    "write the named practices, or your changes, as files",
  )
    .option(...project)
    .option(...shipped)
    .option(...folder)
    .option("--force", "overwrite files that differ")
    .action(async (slugs: string[], options: PracticeOptions) =>
      (await commands()).pull(slugs, options),
    );

  clientCommand(practices, "push [files...]", "send the named files, or the whole folder")
    .option(...project)
    .option(...folder)
    .action(async (files: string[], options: PracticeOptions) =>
      (await commands()).push(files, options),
    );

  practices
    .command("draft")
    .description("propose practices from written rules and past review comments, as files")
    .option("--repo <folder>", "the repository", ".")
    .option(...folder)
    .option("--comments <url>", "also read this repository's comments, with ASSAY_FORGE_TOKEN")
    .option("--forge <name>", "which forge that is, if it cannot be told")
    .option("--pulls <count>", "how many of its newest pull requests", wholeNumber, 50)
    .option("--json", "print JSON for programs")
    .action(async (options: DraftOptions) => (await import("./draft.ts")).draft(options));

  clientCommand(practices, "try <file> [commits]", "run a draft or a slug, and record nothing")
    .option("--item <id>", "a past item on the server, instead of local commits")
    .option("--repo <folder>", "the repository", ".")
    .option("--staged", "try it on what is staged")
    .action(async (name: string, range: string | undefined, options: PracticeOptions) =>
      (await commands()).tryDraft(name, range, options),
    );
}
