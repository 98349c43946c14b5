import { resolve } from "node:path";
import type { Command } from "commander";
import type { Handoff, Manifest } from "../../../core/ledger/packets/handoff.ts";
import type { Packet } from "../../../core/ledger/packets/packet.ts";
import type { Divergence } from "../../../core/ledger/requirements/replay.ts";
import type {
  RequirementSummary,
  RequirementView,
} from "../../../core/ledger/requirements/views.ts";
import type { Reason } from "../../../core/ledger/runners.ts";
import { stateInWords } from "../../../core/platform/glossary.ts";
import { clientFor, show, showList } from "../../platform/client/command.ts";
import { listingCommand, type ProjectOptions, withQuery } from "../../platform/client/project.ts";
import {
  printable,
  printJson,
  printTable,
  shellWords,
  wholeNumber,
} from "../../platform/terminal.ts";
import { describe, requirementCommand, requirementPath } from "./requirement.ts";

function read<Reply>(name: string, options: ProjectOptions, below = ""): Promise<Reply> {
  return clientFor(options).get(requirementPath(name, options, below));
}

function list(options: ProjectOptions & { state?: string; station?: string }): Promise<void> {
  const { project, state, station } = options;
  return showList<RequirementSummary>(
    options,
    withQuery("/requirements", { project, state, station }),
    (row) => ({
      requirement: row.reference,
      state: stateInWords(row.state),
      priority: row.priority,
      scope: row.scopeKeys.join(" "),
      title: row.title,
    }),
  );
}

async function packet(name: string, options: ProjectOptions & { bytes?: number }): Promise<void> {
  const built = await read<Packet>(
    name,
    options,
    withQuery("/packet", { budgetBytes: options.bytes }),
  );
  if (options.json) return printJson(built);

  process.stdout.write(process.stdout.isTTY ? printable(built.prompt) : built.prompt);
  console.error(`${built.bytes} of ${built.budgetBytes} bytes.`);
  for (const { label, digest, reason } of built.omitted) {
    console.error(printable(`Left out, ${reason}: ${label} (${digest})`));
  }
}

async function steps(name: string, options: ProjectOptions): Promise<void> {
  const manifest = await read<Manifest>(name, options, "/manifest");
  if (options.json) return printJson(manifest);

  const rows = manifest.steps.map(({ id, title, dependsOn, artifacts }) => ({
    step: id,
    after: dependsOn.join(" ") || null,
    title,
    artifacts: artifacts.map(({ path }) => path).join(" ") || null,
  }));
  printTable(rows, "None.");
}

async function handoff(
  name: string,
  options: ProjectOptions & { image?: string; workdir?: string; bytes?: number },
): Promise<void> {
  const { image, workdir, bytes: budgetBytes } = options;
  const order = { image, workdir: workdir && resolve(workdir), budgetBytes };
  const made = await clientFor(options).post<Handoff & { id: string }>(
    requirementPath(name, options, "/handoffs"),
    order,
  );
  const { dockerArguments } = await import("../../../core/ledger/packets/container.ts");
  show(options, made, ({ id, manifest, containerSpec, packet }) => [
    `Recorded ${id}. It starts nothing.`,
    `Manifest        sha256:${manifest.digest}`,
    `Container spec  sha256:${containerSpec.digest}`,
    `Packet          sha256:${packet.digest}`,
    shellWords(["docker", ...dockerArguments(containerSpec)]),
  ]);
}

async function route(name: string, options: ProjectOptions): Promise<void> {
  type Route = { runner: string | null; eligible: boolean; reasons: Reason[] };
  const routing = await read<{ routes: Route[] }>(name, options, "/routing");
  if (options.json) return printJson(routing);

  const rows = routing.routes.map(({ runner, eligible, reasons }) => ({
    runner: runner ?? "(no profile)",
    eligible: eligible ? "yes" : "no",
    why: reasons.map(({ detail }) => detail).join(" ") || null,
  }));
  printTable(rows, "None.");
}

async function replay(name: string, options: ProjectOptions): Promise<void> {
  type Replay = { events: number; state: string; divergences: Divergence[] };
  const replayed = await read<Replay>(name, options, "/replay");
  show(options, replayed, ({ events, state, divergences }) => [
    `${events} events lead to ${state}. Divergences: ${divergences.length}.`,
    ...divergences.map(
      ({ field, replayed, stored }) =>
        `${field}: the log gives ${JSON.stringify(replayed)}; stored is ${JSON.stringify(stored)}`,
    ),
  ]);
  if (replayed.divergences.length > 0) process.exitCode = 1;
}

function events(name: string, options: ProjectOptions): Promise<void> {
  type Event = {
    sequence: number;
    name: string;
    actor: { kind: string } | null;
    createdAt: string;
  };
  return showList<Event>(options, requirementPath(name, options, "/events"), (event) => ({
    number: event.sequence,
    at: event.createdAt,
    event: event.name,
    by: event.actor?.kind,
  }));
}

export function readingVerbs(group: Command): void {
  const verb = (usage: string, description: string): Command =>
    requirementCommand(group, usage, description);

  listingCommand(group, "list", "list requirements, newest first")
    .option("--state <state>")
    .option("--station <station>")
    .action(list);
  verb("show <requirement>", "show one, with why it is waiting").action(
    async (name: string, options: ProjectOptions) =>
      show(options, await read<RequirementView>(name, options), describe),
  );
  verb("packet <requirement>", "print the prompt that an agent would get")
    .option("--bytes <count>", "another byte budget", wholeNumber)
    .action(packet);
  verb("steps <requirement>", "order the steps of its task list").action(steps);
  verb("handoff <requirement>", "record a manifest, a container spec and a packet")
    .option("--image <name>", "the container's image")
    .option("--workdir <folder>", "the folder to mount at /workspace")
    .option("--bytes <count>", "another byte budget", wholeNumber)
    .action(handoff);
  verb("route <requirement>", "say which runners could take it").action(route);
  verb("events <requirement>", "list its event log").action(events);
  verb("replay <requirement>", "rebuild it from its log; exit 1 on divergence").action(replay);
}
