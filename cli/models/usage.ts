import { type Command, InvalidArgumentError } from "commander";
import type { UsageTotals } from "../../core/models/usage.ts";
import { dollars, figure } from "../../core/platform/wording.ts";
import { type ClientOptions, clientCommand, clientFor } from "../platform/client/command.ts";
import { projectPath } from "../platform/client/project.ts";
import { printJson, printTable, wholeNumber } from "../platform/terminal.ts";

const multiples: Record<string, number> = { "": 1, k: 1e3, m: 1e6, b: 1e9 };

/** Reads a cap as people write one: `50000000`, `50,000,000`, `50M`, `$12.50`, or `none`. */
export function cap(text: string): number | "none" {
  if (text.toLowerCase() === "none") return "none";

  const [, digits, multiple = ""] =
    /^\$?((?:\d{1,3}(?:[,_]\d{3})+|\d+)(?:\.\d+)?)([kmb]?)$/.exec(text.trim().toLowerCase()) ?? [];
  if (digits === undefined) throw new InvalidArgumentError("Give an amount such as 50M, or none.");
  const amount = Number(digits.replaceAll(/[,_]/g, "")) * (multiples[multiple] ?? 1);
  return Number(amount.toFixed(6));
}

/** Commander takes a parser's null for "no value", so `cap` says "none" and the API gets null. */
export function capOrNull(given: number | "none" | undefined): number | null | undefined {
  return given === "none" ? null : given;
}

type UsageRow = Omit<UsageTotals, "costMicros"> & { key: string | null; costUsd: number };

interface Budget {
  project: string | null;
  monthlyTokens: number | null;
  monthlyUsd: number | null;
  dailyReviewsPerItem: number | null;
  usedTokens: number;
  usedUsd: number;
}

interface UsageOptions extends ClientOptions {
  by: string;
  from?: string;
  to?: string;
  project?: string;
}

interface BudgetOptions extends ClientOptions {
  project?: string;
  tokens?: ReturnType<typeof cap>;
  usd?: ReturnType<typeof cap>;
  dailyReviews?: number;
}

async function showUsage(options: UsageOptions): Promise<void> {
  const { by, from, to, project } = options;
  const given = Object.entries({ by, from, to, project }).filter(([, value]) => value);
  const query = new URLSearchParams(given as [string, string][]);
  type Report = { from: string; to: string; data: UsageRow[] };
  const report = await clientFor(options).get<Report>(`/usage?${query}`);
  if (options.json) return printJson(report);

  const rows = report.data.map((row) => ({
    [by]: row.key,
    calls: row.calls,
    input: figure(row.inputTokens),
    cached: figure(row.cachedTokens),
    output: figure(row.outputTokens),
    cost: row.unpricedCalls === row.calls ? null : dollars(row.costUsd),
    unpriced: row.unpricedCalls,
    estimated: row.unknownCalls,
  }));
  printTable(rows, `No model calls from ${report.from} to ${report.to}.`);
}

async function budget(options: BudgetOptions): Promise<void> {
  const client = clientFor(options);
  const changes = {
    monthlyTokens: capOrNull(options.tokens),
    monthlyUsd: capOrNull(options.usd),
    dailyReviewsPerItem: options.dailyReviews,
  };
  if (Object.values(changes).some((value) => value !== undefined)) {
    const whose = options.project ? projectPath(options.project) : "";
    await client.call("PATCH", `${whose}/budget`, changes);
  }

  const { data } = await client.get<{ data: Budget[] }>("/budgets");
  if (options.json) return printJson(data);

  const against = (used: number, most: number | null, format: typeof figure): string =>
    `${format(used)} of ${most === null ? "no cap" : format(most)}`;
  const rows = data.map((row) => ({
    budget: row.project ?? "(workspace)",
    "tokens this month": against(row.usedTokens, row.monthlyTokens, figure),
    "cost this month": against(row.usedUsd, row.monthlyUsd, dollars),
    "reviews an item a day": row.dailyReviewsPerItem,
  }));
  printTable(rows, "");
}

export function usageVerbs(program: Command): void {
  clientCommand(program, "usage", "show the tokens and cost of model calls")
    .option("--by <group>", "day, model, purpose or project", "day")
    .option("--from <day>", "such as 2027-01-01; the last 30 days by default")
    .option("--to <day>")
    .option("--project <slug>")
    .action(showUsage);

  clientCommand(program, "budget", "show or change the monthly budgets")
    .option("--project <slug>", "change this project's caps, not the workspace's")
    .option("--tokens <amount>", "tokens a month, such as 50M, or none", cap)
    .option("--usd <amount>", "US dollars a month, or none", cap)
    .option("--daily-reviews <count>", "reviews that one item may have in a day", wholeNumber)
    .action(budget);
}
