import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import type { Claim } from "../../../core/ledger/attempts/attempt.ts";
import type { AttemptProgress, Lease } from "../../../core/ledger/attempts/reports.ts";
import type { AttemptView } from "../../../core/ledger/attempts/views.ts";
import {
  type ClientOptions,
  clientCommand,
  clientFor,
  show,
  showList,
} from "../../platform/client/command.ts";
import {
  listingCommand,
  type ProjectOptions,
  projectOf,
  projectPath,
  withQuery,
} from "../../platform/client/project.ts";
import { CliError, printable, shellWords, wholeNumber } from "../../platform/terminal.ts";
import { readText } from "../requirements/files.ts";
import { qualified, requirementCommand } from "../requirements/requirement.ts";
import { noteClaims } from "./claims.ts";
import { proofOfWork } from "./proof.ts";

interface ReportOptions extends ClientOptions {
  tokens?: number;
  spendUsd?: number;
}

/** Sends one of the attempt's own reports, and exits 1 if the attempt did not survive it. */
async function report(
  route: string,
  body: object,
  options: ReportOptions,
  ends = false,
): Promise<void> {
  const attemptId = process.env.ASSAY_ATTEMPT;
  if (!attemptId)
    throw new CliError("ASSAY_ATTEMPT is not set. A runner, or `assay claim`, gives it.");

  const path = `/attempts/${encodeURIComponent(attemptId)}/${route}`;
  const { tokens, spendUsd } = options;
  const progress = await clientFor(options).post<AttemptProgress>(
    path,
    { ...body, tokens, spendUsd },
    { idempotencyKey: randomUUID() },
  );
  show(options, progress, ({ status, state, ending, leaseUntil }) => [
    status === "running"
      ? `Recorded. The lease runs until ${leaseUntil}.`
      : `The attempt has ${status}, and the requirement is ${state}. ${ending?.text ?? ""}`.trim(),
  ]);
  if (progress.ending && !ends) process.exitCode = 1;
}

/** With no proof given, only the same words over the same files count as a repeat. */
async function defaultProof(summary: string): Promise<string> {
  const { execa } = await import("execa");
  const git = async (args: string[], input?: string): Promise<string> =>
    (await execa("git", ["--no-optional-locks", ...args], { input })).stdout;
  return `${summary}\n${await proofOfWork(git).catch(() => "")}`;
}

async function checkpoint(
  summary: string,
  options: ReportOptions & { next?: string; proof?: string },
): Promise<void> {
  const proof =
    options.proof === "-" ? readText("-") : (options.proof ?? (await defaultProof(summary)));
  await report("checkpoints", { summary, proof, nextStep: options.next }, options);
}

/** `kind`, or `kind: text`. For `files_changed` and `criteria_met` the text is a list. */
async function claimsOf(written: string[]): Promise<Claim[]> {
  const { claim, claimKind } = await import("../../../core/ledger/attempts/attempt.ts");
  return written.map((each) => {
    const [, kind = "", text] = /^([^:]*)(?::\s*(.+)?)?$/s.exec(each.trim()) ?? [];
    const listed = text?.split(",").map((entry) => entry.trim());
    const lists: Record<string, object> = {
      files_changed: { files: listed },
      criteria_met: { criteria: listed?.map(Number) },
    };
    const parsed = claim.safeParse({ kind: kind.trim(), ...(lists[kind.trim()] ?? { text }) });
    if (parsed.success) return parsed.data;
    throw new CliError(
      `"${each}" is not a claim. Use one of ${claimKind.options.join(", ")}, as in "criteria_met: 1, 2".`,
    );
  });
}

async function finish(
  options: ReportOptions & {
    claim?: string[];
    head?: string;

    pullRequest?: number;
  },
): Promise<void> {
  const { head, pullRequest } = options;
  const claims = await claimsOf(options.claim ?? []);
  const file = process.env.ASSAY_CLAIMS_FILE;
  if (!file) return report("finish", { claims, head, pullRequest }, options);

  const noted = noteClaims(file, claims);
  show(options, { claims }, () => [noted]);
}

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
  listingCommand(attempt, "list", "list attempts, newest first")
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
  clientCommand(attempt, "offer", "offer a test for a criterion that names no check")
    .argument("<criterion>", "its number", wholeNumber)
    .argument("<test>", "the test's name")
    .action((criterion: number, check: string, options: ClientOptions) =>
      report("offers", { criterion, check }, options),
    );
  reportCommand(attempt, "hand-back <reason>", "give the work back").action(
    (reason: string, options: ReportOptions) => report("hand-back", { reason }, options, true),
  );
  reportCommand(attempt, "fail <summary>", "end the attempt as failed").action(
    (summary: string, options: ReportOptions) => report("fail", { summary }, options, true),
  );
}
