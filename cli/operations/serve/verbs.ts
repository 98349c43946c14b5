import { type Command, Option } from "commander";
import { wholeNumber } from "../../platform/terminal.ts";

const stateOption = (): Option =>
  new Option("--state <folder>", "where the server keeps its data and secrets").default(".state");

export function serveVerbs(program: Command): void {
  program
    .command("serve")
    .description("run Assay on this machine")
    .option("--port <number>", "the port to listen on; 0 picks a free one", wholeNumber, 8787)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .addOption(
      new Option("--public-url <url>", "where people reach it, behind a tunnel or proxy").env(
        "ASSAY_PUBLIC_URL",
      ),
    )
    .addOption(stateOption())
    .option("--verbose", "log every event, and not only failures")
    .action(async (options) => (await import("./serve.ts")).serve(options));

  program
    .command("admin-token")
    .description("replace the admin token of a stopped local server")
    .addOption(stateOption())
    .action(async (options) => (await import("./admin-token.ts")).replaceAdminToken(options));

  program
    .command("backup <file>")
    .description("write a stopped local server's data and secrets to one archive")
    .addOption(stateOption())
    .action(async (file, options) => (await import("./backup.ts")).backUp(file, options));

  program
    .command("restore <file>")
    .description("unpack a backup into an empty state folder")
    .addOption(stateOption())
    .action(async (file, options) => (await import("./backup.ts")).restore(file, options));
}
