import { Command } from "commander";
import { wholeNumber } from "../../cli/platform/terminal.ts";
import { runSeeds } from "./run.ts";

const { from, count, together } = new Command("npm run faults --")
  .option("--from <seed>", "the first seed", wholeNumber, 1)
  .option("--count <seeds>", "how many seeds to run", wholeNumber, 1000)
  .option("--together <seeds>", "how many share a server and its crash", wholeNumber, 25)
  .parse()
  .opts();

const injected = {};
let failed = 0;
for (let first = from; first < from + count; first += together) {
  const seeds = Array.from(
    { length: Math.min(together, from + count - first) },
    (_, index) => first + index,
  );
  const { failures, reports } = await runSeeds(seeds);

  for (const [kind, times] of reports.flatMap((report) => Object.entries(report.injected))) {
    injected[kind] = (injected[kind] ?? 0) + times;
  }
  failed += failures.length;
  console.log(
    [`seeds ${first} to ${seeds.at(-1)}: ${failures.length} broken`, ...failures].join("\n"),
  );
}

console.log({ seeds: count, broken: failed, injected });
process.exit(failed > 0 ? 1 : 0);
