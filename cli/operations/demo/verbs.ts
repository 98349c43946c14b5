import type { Command } from "commander";
import { wholeNumber } from "../../platform/terminal.ts";

export function demoVerbs(program: Command): void {
  program
    .command("demo")
    .description(
      "show the whole loop on a sample repository, offline, and leave you a door to judge",
    )
    .option("--port <number>", "the port to listen on; 0 picks a free one", wholeNumber, 0)
    .action(async (options) => (await import("./demo.ts")).demo(options));
}
