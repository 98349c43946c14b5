import { type Command, Option } from "commander";
import { forgeNames } from "../../../adapters/forges/services/index.ts";
import { clientCommand } from "../../platform/client/command.ts";

const tokenHelp = `
The forge's token is read from ASSAY_FORGE_TOKEN or standard input. With none, the workspace's
connection to that forge is used. Running it again adds what is missing, and mends what is broken.`;

export function connectVerbs(program: Command): void {
  clientCommand(program, "connect <url>", "connect a repository, or all of an organisation's")
    .addOption(new Option("--forge <name>", "when it cannot be told").choices(forgeNames))
    .option("--api-url <url>", "the forge's API, when it is not at the usual place")
    .option("--connection <id>", "use this connection, such as a GitHub App's")
    .option("--include <glob...>", "of an organisation, only repositories whose name matches")
    .option("--no-webhook", "make no webhook, and rely on polling")
    .option("--preview", "review ten recent pull requests in private, without asking")
    .option("--no-preview", "do not offer that")
    .addHelpText("after", tokenHelp)
    .action(async (url, options) => (await import("./connect.ts")).connect(url, options));
}
