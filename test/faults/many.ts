import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { wholeNumber } from "../../cli/platform/terminal.ts";
import { nameOf, runSeeds } from "./run.ts";
import { happenings } from "./tally.ts";

const { from, count, together, keep } = new Command("npm run faults --")
  .option("--from <seed>", "the first seed", wholeNumber, 1)
  .option("--count <seeds>", "how many seeds to run", wholeNumber, 1000)
  .option("--together <seeds>", "how many share a server and its crash", wholeNumber, 25)
  .option("--keep <folder>", "where to write the records of each seed that fails")
  .parse()
  .opts();

function save({ seed, api, story, logs, ...records }) {
  const { pull, versions, sent, commands, verdicts, forge } = story;
  const requests = forge.requests.map(({ at, method, path, status }) => [at, method, path, status]);
  const told = { pull, versions: [...versions], sent, commands, verdicts, requests };
  mkdirSync(keep, { recursive: true });
  writeFileSync(join(keep, `${seed}.json`), JSON.stringify({ ...records, story: told, logs }));
}

const totals = { seeds: 0, notRun: 0, broken: 0, faults: 0, injected: {}, seedsWith: {} };
const startedAt = Date.now();

for (let first = from; first < from + count; first += together) {
  const seeds = Array.from(
    { length: Math.min(together, from + count - first) },
    (_, index) => first + index,
  );
  try {
    const { failures, injected, records } = await runSeeds(seeds);
    for (const failure of failures) console.log(failure);
    totals.seeds += seeds.length;
    totals.broken += failures.length;
    totals.faults += injected.length;
    for (const kind of injected) totals.injected[kind] = (totals.injected[kind] ?? 0) + 1;
    for (const [what, happened] of Object.entries(happenings)) {
      totals.seedsWith[what] = (totals.seedsWith[what] ?? 0) + records.filter(happened).length;
    }
    const failed = ({ seed }) => failures.some((failure) => failure.startsWith(`seed ${seed}:`));
    if (keep) records.filter(failed).forEach(save);
  } catch (error) {
    console.log(error);
    totals.notRun += seeds.length;
  }
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  console.log(
    `${nameOf(seeds)}: ${totals.seeds} of ${count} run, ${totals.broken} broken, ${seconds} s`,
  );
}

console.log(totals);
process.exit(totals.broken + totals.notRun > 0 ? 1 : 0);
