import type { Command } from "commander";
import type { AttemptView } from "../../../core/ledger/attempts/views.ts";
import { clientCommand, clientFor, showList } from "../../platform/client/command.ts";
import {
  type ProjectOptions,
  projectOf,
  projectOption,
  projectPath,
  withQuery,
} from "../../platform/client/project.ts";
import { printJson, printTable } from "../../platform/terminal.ts";
import { show } from "./print.ts";

/** Adds a verb about one requirement, which is named by id, `REQ-12` or key. */
export function requirementCommand(parent: Command, usage: string, description: string): Command {
  return clientCommand(parent, usage, description).option(...projectOption);
}

export function qualified(name: string, { project }: ProjectOptions): string {
  return project ? `${project}:${name}` : name;
}

export function requirementPath(name: string, options: ProjectOptions, below = ""): string {
  return `/requirements/${encodeURIComponent(qualified(name, options))}${below}`;
}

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

export function ledgerVerbs(group: Command): void {
  const verb = (usage: string, description: string): Command =>
    requirementCommand(group, usage, description);

  verb("status", "count requirements by station").action(status);
  verb("reconcile", "expire leases whose alarm is late").action(reconcile);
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
  verb("export", "print every requirement with its whole record, one JSON line each").action(
    async (options: ProjectOptions) => {
      for await (const entry of clientFor(options).list(within("/ledger", options)))
        console.log(JSON.stringify(entry));
    },
  );
}
