import type { Command } from "commander";
import { clientCommand } from "../client/command.ts";

export function doctorVerbs(program: Command): void {
  clientCommand(program, "doctor", "name whatever is missing; exits 1 if anything is a problem")
    .option("--project <slug>", "check this project's forge and nothing else")
    .action(async (options) => (await import("./doctor.ts")).doctor(options));
}
