import { Command } from "commander";
import { printJson, printTable } from "../../cli/platform/terminal.ts";

// Each benchmark is a folder whose `index.ts` exports `run(args)`, giving `{targets, ...details}`.
// It reports progress on standard error, so that standard output holds only the result.
await new Command("npm run bench --")
  .argument("<name>", "intake, pool, review, ledger, api, capacity, local, prove or limits")
  .argument("[options...]", "the benchmark's own options")
  .option("--json", "print JSON")
  .allowUnknownOption()
  .action(async (name, options, { json }, command) => {
    if (
      ![
        "intake",
        "pool",
        "review",
        "ledger",
        "api",
        "capacity",
        "local",
        "prove",
        "limits",
      ].includes(name)
    )
      command.help({ error: true });

    const result = await (await import(`./${name}/index.ts`)).run(options);
    if (json) return printJson(result);

    const { targets, ...details } = result;
    for (const [title, rows] of Object.entries(details)) {
      console.log(`\n${title}`);
      if (Array.isArray(rows)) printTable(rows, "none");
      else printJson(rows);
    }
    console.log();
    printTable(targets, "no targets");
  })
  .parseAsync();
