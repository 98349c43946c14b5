import type { Command } from "commander";
import { ledgerVerbs } from "./ledger.ts";
import { readingVerbs } from "./read.ts";
import { writingVerbs } from "./write.ts";

export function requirementsVerbs(program: Command): void {
  const requirement = program
    .command("requirement")
    .alias("req")
    .description("write, approve and inspect requirements");
  writingVerbs(requirement);
  readingVerbs(requirement);

  ledgerVerbs(program.command("ledger").description("status, failures, runners and export"));
}
