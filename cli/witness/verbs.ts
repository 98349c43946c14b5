import { type Command, Option } from "commander";
import {
  type ClientOptions,
  clientCommand,
  clientFor,
  showList,
} from "../platform/client/command.ts";
import { projectPath } from "../platform/client/project.ts";
import { printJson } from "../platform/terminal.ts";

interface Listed {
  number: number;
  reference: string;
  title: string;
  notDone: boolean;
  sealedAt: string;
}

function list(project: string, options: ClientOptions): Promise<void> {
  return showList<Listed>(
    options,
    projectPath(project, "/constats"),
    ({ number, reference, title, notDone, sealedAt }) => ({
      number,
      reference,
      title: notDone ? `${title} (not done, agreed)` : title,
      sealed: sealedAt,
    }),
    "Nothing has been accepted yet.",
  );
}

export function constatsVerbs(program: Command): void {
  program
    .command("verify <file>")
    .description("check a constat, or an exported bundle, offline")
    .requiredOption("--key <file>", "the workspace's public keys: a JWK set, a JWK or PEM")
    .option("--json", "print JSON for programs")
    .action(async (file, options) => (await import("./verify.ts")).verify(file, options));

  const constats = program.command("constats").description("list, fetch and export sealed work");
  clientCommand(constats, "list <project>", "list a project's constats").action(list);

  clientCommand(constats, "get <project> <number>", "print a constat, to save and verify").action(
    async (project: string, number: string, options: ClientOptions) => {
      const path = projectPath(project, `/constats/${encodeURIComponent(number)}`);
      printJson(await clientFor(options).get(path));
    },
  );

  clientCommand(constats, "keys", "print the workspace's public keys").action(
    async (options: ClientOptions) => printJson(await clientFor(options).get("/keys")),
  );

  clientCommand(
    constats,
    "export <project> <file>",
    "write the chain and its evidence to a zip",
  ).action(async (project: string, file: string, options: ClientOptions) =>
    (await import("./bundle.ts")).exportBundle(clientFor(options), project, file),
  );
}

function projectOption(): Option {
  return new Option("--project <slug>", "the project").env("ASSAY_PROJECT").makeOptionMandatory();
}

export function uploadVerbs(report: Command): void {
  clientCommand(report, "checks [requirement]", "print the checks that a requirement names")
    .addOption(projectOption())
    .action(async (name, options) => (await import("./upload.ts")).printChecks(name, options));

  clientCommand(report, "upload [paths...]", "send reports and screenshots, or folders of them")
    .addOption(projectOption())
    .option(
      "--commit <sha>",
      "the commit that was tested; by default the CI job's, or else the report's",
    )
    .option("--preview <url>", "the address of a running copy of that commit")
    .option("--check <name>", "the only check that ran for this coverage or these mutants")
    .action(async (paths, options) => (await import("./upload.ts")).upload(paths, options));
}
