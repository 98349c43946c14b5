import { type Command, Option } from "commander";
import { missingServerPackages } from "../platform/launch/packages.cjs";
import { CliError, wholeNumber } from "../platform/terminal.ts";

function requireServerPackages(verb: Command): void {
  const missing = missingServerPackages();
  if (missing.length === 0) return;
  throw new CliError(
    `\`assay ${verb.name()}\` needs packages that this install left out: ${missing.join(", ")}. ` +
      "Install Assay again with `npm install --include=optional`, and without --ignore-scripts.",
  );
}

/** Cloudflare's location hints for Durable Objects. */
const regions = "wnam enam sam weur eeur apac apac-ne apac-se oc afr me".split(" ");

export function launchVerbs(program: Command): void {
  program
    .command("demo")
    .description("show the whole loop on a sample repository, offline, and leave you work to judge")
    .option("--port <number>", "the port to listen on; 0 picks a free one", wholeNumber, 0)
    .hook("preAction", requireServerPackages)
    .action(async (options) => (await import("./demo/demo.ts")).demo(options));

  program
    .command("deploy")
    .description("create what Assay needs on your Cloudflare account, and deploy; safe to repeat")
    .option("--dry-run", "check the migrations and build the worker, without reaching Cloudflare")
    .option("--public-url <url>", "the address that people use, such as a custom domain")
    .addOption(
      new Option(
        "--location <region>",
        "where new objects, and a new database, should run",
      ).choices(regions),
    )
    .option("--new-admin-token", "replace the admin token")
    .hook("preAction", requireServerPackages)
    .action(async (options) => (await import("./deploy/deploy.ts")).deploy(options));
}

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
    .option("--verbose", "also log reviews' failed runs and browsers' faults")
    .hook("preAction", requireServerPackages)
    .action(async (options) => (await import("./serve/serve.ts")).serve(options));

  program
    .command("admin-token")
    .description("replace the admin token of a stopped local server")
    .addOption(stateOption())
    .action(async (options) => (await import("./serve/state.ts")).replaceAdminToken(options));

  program
    .command("backup <file>")
    .description("write a stopped local server's data and secrets to one archive")
    .addOption(stateOption())
    .action(async (file, options) => (await import("./serve/backup.ts")).backUp(file, options));

  program
    .command("restore <file>")
    .description("unpack a backup into an empty state folder")
    .addOption(stateOption())
    .action(async (file, options) => (await import("./serve/backup.ts")).restore(file, options));
}
