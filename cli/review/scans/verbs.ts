import type { Command } from "commander";
import { clientCommand } from "../../platform/client/command.ts";
import { wholeNumber } from "../../platform/terminal.ts";

const actions = () => import("./actions.ts");
const budget = ["--budget <tokens>", "the most tokens to spend", wholeNumber] as const;
const wait = ["--wait", "follow it to its end, and print the report"] as const;

export function scansVerbs(program: Command): void {
  const scan = program.command("scan").description("review every file of a repository");

  clientCommand(scan, "start <project>", "scan a project's default branch")
    .option("--practice <slugs...>", "only these practices")
    .option("--path <globs...>", "only these files")
    .option("--ref <ref>", "another branch, tag or commit")
    .option("--repo <dir>", "upload this local repository, in place of the forge's")
    .option("--force", "measure even the files that have not changed")
    .option(...budget)
    .option(...wait)
    .action(async (project, options) => (await actions()).start(project, options));

  clientCommand(scan, "list", "list scans, newest first")
    .option("--project <slug>", "only this project's")
    .action(async (options) => (await actions()).list(options));

  clientCommand(scan, "report <scan>", "print a scan's progress or, once it has ended, its report")
    .option(...wait)
    .action(async (id, options) => (await actions()).report(id, options));

  clientCommand(scan, "cancel <scan>", "stop a scan, keeping what it has examined").action(
    async (id, options) => (await actions()).cancel(id, options),
  );

  clientCommand(scan, "resume <scan>", "carry on a stopped scan")
    .option(...budget)
    .option(...wait)
    .action(async (id, options) => (await actions()).resume(id, options));
}
