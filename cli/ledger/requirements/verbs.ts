import type { Command } from "commander";
import type { AttemptView } from "../../../core/ledger/attempts/views.ts";
import { clientCommand, clientFor, show, showList } from "../../platform/client/command.ts";
import {
  listingCommand,
  type ProjectOptions,
  projectCommand,
  projectOf,
  projectPath,
  withQuery,
} from "../../platform/client/project.ts";
import { printJson, printTable } from "../../platform/terminal.ts";
import { readingVerbs } from "./read.ts";
import { writingVerbs } from "./write.ts";

type Row = Record<string, string | number | null>;

function within(path: string, { project }: ProjectOptions): string {
  return withQuery(path, { project });
}

async function status(options: ProjectOptions): Promise<void> {
  type Status = {
    stations: Record<string, number>;
    metrics: { accepted: number; declaredTokens: number };
  };
  const counted = await clientFor(options).get<Status>(within("/status", options));
  if (options.json) return printJson(counted);

  printTable([counted.stations], "None.");
  const { accepted, declaredTokens } = counted.metrics;
  console.log(
    `\nAccepted: ${accepted}. Tokens: ${declaredTokens}, as declared by agents and not measured.`,
  );
}

async function reconcile(options: ProjectOptions): Promise<void> {
  const client = clientFor(options);
  const path = projectPath(await projectOf(client, options), "/reconcile");
  show(
    options,
    await client.post<{ checked: number; expired: AttemptView[] }>(path),
    ({ checked, expired }) => [
      `Running attempts checked: ${checked}. Expired now: ${expired.length}.`,
      ...expired.map(({ id, ending }) => `${id}: ${ending?.text}`),
    ],
  );
}

function ledgerVerbs(group: Command): void {
  const verb = (usage: string, description: string): Command =>
    listingCommand(group, usage, description);

  verb("status", "count requirements by station").action(status);
  projectCommand(group, "reconcile", "expire leases whose alarm is late").action(reconcile);
  verb("failures", "list failures by fingerprint").action((options: ProjectOptions) =>
    showList<Row>(
      options,
      within("/failures", options),
      ({ fingerprint, occurrences, category, summary, lastSeenAt }) => ({
        fingerprint,
        occurrences,
        category,
        summary,
        last: lastSeenAt,
      }),
    ),
  );
  verb("runners", "list runners' profiles").action((options: ProjectOptions) =>
    showList<Row>(
      options,
      within("/runners", options),
      ({ name, presence, costClass, kinds, declaredAt, expiresAt }) => ({
        name,
        presence,
        cost: costClass,
        kinds: String(kinds) || "all",
        heard: declaredAt,
        expires: expiresAt,
      }),
    ),
  );
  clientCommand(
    group,
    "export",
    "print every requirement with its whole record, one JSON line each",
  )
    .option("--project <slug>", "only this project's")
    .action(async (options: ProjectOptions) => {
      for await (const entry of clientFor(options).list(within("/ledger", options)))
        console.log(JSON.stringify(entry));
    });
}

export function requirementsVerbs(program: Command): void {
  const requirement = program
    .command("requirement")
    .alias("req")
    .description("write, approve and inspect requirements");
  writingVerbs(requirement);
  readingVerbs(requirement);

  ledgerVerbs(program.command("ledger").description("status, failures, runners and export"));
}
