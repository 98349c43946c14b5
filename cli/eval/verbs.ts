import type { Command } from "commander";
import { clientCommand } from "../client/command.ts";
import { wholeNumber } from "../terminal/options.ts";
import type { EvalOptions } from "./eval.ts";

export function evalVerbs(program: Command): void {
  clientCommand(
    program,
    "eval",
    "score the model of ASSAY_MODEL_* on a shipped, model-labelled set",
  )
    .option("--repeats <count>", "how often each case is asked", wholeNumber, 2)
    .option("--practice <slug>", "only this practice's cases")
    .option("--on-server", "score the workspace's own model and practices instead")
    .action(async (options: EvalOptions) => (await import("./eval.ts")).evaluate(options));
}
