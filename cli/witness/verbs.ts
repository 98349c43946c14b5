import type { Command } from "commander";
import type { ApiClient } from "../platform/client/client.ts";
import {
  type ClientOptions,
  clientCommand,
  clientFor,
  showList,
} from "../platform/client/command.ts";
import {
  ProjectOption,
  type ProjectOptions,
  projectCommand,
  projectOf,
  projectPath,
} from "../platform/client/project.ts";
import { printJson } from "../platform/terminal.ts";

interface Listed {
  number: number;
  reference: string;
  title: string;
  notDone: boolean;
  sealedAt: string;
}

async function list(named: string | undefined, options: ProjectOptions): Promise<void> {
  const project = named ?? (await projectOf(clientFor(options), options));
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

/** Adds a verb whose one argument may follow a project's slug. */
function afterProject(
  parent: Command,
  [name, argument, description]: [string, string, string],
  act: (client: ApiClient, project: string, given: string) => Promise<void>,
): void {
  projectCommand(parent, `${name} <first> [second]`, description)
    .usage(`[options] [project] <${argument}>`)
    .action(async (first: string, second: string | undefined, options: ProjectOptions) => {
      const client = clientFor(options);
      await act(client, second ? first : await projectOf(client, options), second ?? first);
    });
}

export function constatsVerbs(program: Command): void {
  program
    .command("verify <file>")
    .description("check a constat, or an exported bundle, offline")
    .requiredOption("--key <file>", "the workspace's public keys: a JWK set, a JWK or PEM")
    .option("--json", "print JSON for programs")
    .action(async (file, options) => (await import("./verify.ts")).verify(file, options));

  const constats = program.command("constats").description("list, fetch and export sealed work");
  projectCommand(constats, "list [project]", "list a project's constats").action(list);

  afterProject(
    constats,
    ["get", "number", "print a constat, to save and verify"],
    async (client, project, number) =>
      printJson(await client.get(projectPath(project, `/constats/${encodeURIComponent(number)}`))),
  );

  clientCommand(constats, "keys", "print the workspace's public keys").action(
    async (options: ClientOptions) => printJson(await clientFor(options).get("/keys")),
  );

  afterProject(
    constats,
    ["export", "file", "write the chain and its evidence to a zip"],
    async (...order) => (await import("./bundle.ts")).exportBundle(...order),
  );
}

/** A job that proves who it is must name its project, since it has no token to list them with. */
async function withProject<Options extends ProjectOptions>(options: Options) {
  const project = options.project || (await projectOf(clientFor(options), options));
  return { ...options, project };
}

export function uploadVerbs(report: Command): void {
  clientCommand(report, "checks [requirement]", "print the checks that a requirement names")
    .addOption(new ProjectOption().env("ASSAY_PROJECT"))
    .action(async (name, options) =>
      (await import("./upload.ts")).printChecks(name, await withProject(options)),
    );

  clientCommand(
    report,
    "upload [paths...]",
    "send reports, proofs, SARIF and screenshots, or folders of them",
  )
    .addOption(new ProjectOption().env("ASSAY_PROJECT"))
    .option(
      "--commit <sha>",
      "the commit that was tested; by default the CI job's, the report's, or HEAD",
    )
    .option("--preview <url>", "the address of a running copy of that commit")
    .option("--check <name>", "the only check that ran for this coverage or these mutants")
    .action(async (paths, options) =>
      (await import("./upload.ts")).upload(paths, await withProject(options)),
    );
}
