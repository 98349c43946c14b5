import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import type { Lease } from "../../../core/ledger/attempts/reports.ts";
import type { AttemptView } from "../../../core/ledger/attempts/views.ts";
import {
  type ClientOptions,
  clientCommand,
  clientFor,
  showList,
} from "../../platform/client/command.ts";
import {
  type ProjectOptions,
  projectOf,
  projectPath,
  withQuery,
} from "../../platform/client/project.ts";
import { printable, wholeNumber } from "../../platform/terminal.ts";
import { qualified, requirementCommand } from "../requirements/ledger.ts";
import { show } from "../requirements/print.ts";
import { shellWords } from "../runner/git.ts";
import { checkpoint, finish, type ReportOptions, report } from "./report.ts";

async function claim(options: ProjectOptions & { lease?: number }): Promise<void> {
  const client = clientFor(options);
  const path = projectPath(await projectOf(client, options), "/claim");
  const lease = await client.post<Lease | null>(
    path,
    { leaseSeconds: options.lease },
    { idempotencyKey: randomUUID() },
  );
  if (!lease) process.exitCode = 1;
  if (!options.json)
    console.error(printable(lease?.packet.prompt ?? "Nothing can be claimed now."));

  const variables = lease && [`ASSAY_ATTEMPT=${lease.attemptId}`, `ASSAY_TOKEN=${lease.token}`];
  show(options, lease, () => [variables && shellWords(["export", ...variables])]);
}

function list(options: ProjectOptions & { requirement?: string; status?: string }): Promise<void> {
  const { project, status } = options;
  const requirement = options.requirement && qualified(options.requirement, options);
  return showList<AttemptView>(
    options,
    withQuery("/attempts", { project, status, requirement }),
    (row) => ({
      attempt: row.id,
      status: row.status,
      lane: row.lane,
      branch: row.branch,
      "declared tokens": row.declaredTokens,
      started: row.startedAt,
      ending: row.ending?.reason,
    }),
  );
}

function reportCommand(parent: Command, usage: string, description: string): Command {
  return clientCommand(parent, usage, description)
    .option("--tokens <count>", "this attempt's running total", wholeNumber)
    .option("--spend-usd <dollars>", "this attempt's running total", Number);
}

export function attemptsVerbs(program: Command): void {
  requirementCommand(program, "claim", "lease the best requirement; exit 1 if there is none")
    .option("--lease <seconds>", "900 by default", wholeNumber)
    .action(claim);

  reportCommand(program, "checkpoint <summary>", "as an agent: record a step, and renew the lease")
    .option("--next <step>", "what comes next")
    .option("--proof <text>", "a log line or test result (- for input); by default, git's state")
    .action(checkpoint);

  reportCommand(program, "finish", "as an agent: end the attempt with your claims")
    .option("--claim <claims...>", 'such as tests_pass, "criteria_met: 1, 2" or "infeasible: why"')
    .option("--head <sha>")
    .option("--pull-request <number>", "its number", wholeNumber)
    .action(finish);

  const attempt = program.command("attempt").description("list attempts, or report on your own");
  requirementCommand(attempt, "list", "list attempts, newest first")
    .option("--requirement <name>")
    .option("--status <status>")
    .action(list);
  clientCommand(attempt, "checkpoints <attempt>", "list an attempt's checkpoints").action(
    (id: string, options: ClientOptions) =>
      showList<Record<string, string>>(
        options,
        `/attempts/${encodeURIComponent(id)}/checkpoints`,
        (row) => ({
          number: row.number,
          at: row.createdAt,
          summary: row.summary,
          next: row.nextStep,
        }),
      ),
  );
  clientCommand(attempt, "heartbeat", "renew the lease").action((options: ClientOptions) =>
    report("heartbeat", {}, options),
  );
  reportCommand(attempt, "hand-back <reason>", "give the work back").action(
    (reason: string, options: ReportOptions) => report("hand-back", { reason }, options, true),
  );
  reportCommand(attempt, "fail <summary>", "end the attempt as failed").action(
    (summary: string, options: ReportOptions) => report("fail", { summary }, options, true),
  );
}
