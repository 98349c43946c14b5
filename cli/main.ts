import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { CliError, printable } from "./platform/terminal.ts";
import { addVerbs } from "./verbs.ts";

const couldNotRun = 2;

// npm runs a script in the package's folder; the paths that a person typed are from their own.
// What other scripts start, such as a git hook, inherits these variables and must stay where it is.
const { npm_package_name: name, npm_lifecycle_event: script = "", INIT_CWD: typedIn } = process.env;
if (name === manifest.name && ["assay", "start", "deploy"].includes(script) && typedIn) {
  process.chdir(typedIn);
  delete process.env.INIT_CWD;
}

async function main(): Promise<void> {
  const program = new Command("assay")
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride();
  await addVerbs(program, process.argv[2]);
  await program.parseAsync();
}

// A verb left waiting for something that can no longer happen must not read as a success.
const stalled = (): never => process.exit(couldNotRun);
process.once("beforeExit", stalled);

main()
  .finally(() => process.off("beforeExit", stalled))
  .catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : couldNotRun;
    } else {
      const known = error instanceof CliError;
      console.error(known ? `assay: ${printable(error.message)}` : error);
      process.exitCode = known ? error.exitCode : couldNotRun;
    }
  });
