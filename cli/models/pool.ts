import type { Command } from "commander";
import type { Band } from "../../core/models/pool/statistics.ts";
import { type ClientOptions, clientCommand, clientFor } from "../platform/client/command.ts";
import { CliError, printable, printJson, printTable } from "../platform/terminal.ts";
import { cap, capOrNull } from "./usage.ts";

interface Pool {
  models: string[];
  limit: number;
  maximum: number | null;
  reserve: number;
  inFlight: number;
  waiting: Record<Band, number>;
  cooldownUntil: string | null;
  stops: { model: string; reason: string; detail: string; retryAt: string }[];
}

async function showPools(
  model: string | undefined,
  options: ClientOptions & { maximum?: ReturnType<typeof cap> },
): Promise<void> {
  const client = clientFor(options);
  const maximum = capOrNull(options.maximum);
  const change = maximum === undefined ? undefined : { maximum };
  if (change && !model) throw new CliError("Name a model, whose pool takes the maximum.");

  const pools = model
    ? [
        await client.call<Pool>(
          change ? "PATCH" : "GET",
          `/pools/${encodeURIComponent(model)}`,
          change,
        ),
      ]
    : (await client.get<{ data: Pool[] }>("/pools")).data;
  if (options.json) return printJson(pools);

  const rows = pools.map(
    ({ models, limit, maximum, reserve, inFlight, waiting, cooldownUntil }) => ({
      models: models.join(", "),
      limit,
      maximum,
      reserve,
      "in flight": inFlight,
      waiting: `${waiting.interactive} interactive, ${waiting.batch} batch, ${waiting.background} background`,
      "cooldown until": cooldownUntil,
    }),
  );
  printTable(rows, "No pools: each model is given one when it is added.");
  for (const { model, reason, detail, retryAt } of pools.flatMap(({ stops }) => stops)) {
    console.log(printable(`\n${model} is stopped (${reason}) until ${retryAt}. ${detail}`));
  }
}

export function poolVerbs(program: Command): void {
  clientCommand(program, "pools [model]", "show what each call pool has learned, and its load")
    .option("--maximum <calls>", "the most calls in flight in that model's pool, or none", cap)
    .action(showPools);
}
