import type { Command } from "commander";
import { wholeNumber } from "../../platform/terminal.ts";

export function agentsVerbs(program: Command): void {
  program
    .command("mcp")
    .description("serve review and prove, and with a token the agent's work, over MCP")
    .option("--repo <folder>", "the repository, if it is not the working folder")
    .action(async (options) => (await import("./mcp.ts")).serveOnStandardInput(options));

  program
    .command("stop-hook")
    .description("as an agent's Stop hook: review and prove the work, and hand back what is found")
    .option("--test <command>", "a shell command that runs the tests, if no tool is found")
    .option("--budget <seconds>", "for each package's breaks", wholeNumber, 60)
    .action(async (options) => (await import("./stop-hook.ts")).stopHook(options));
}
