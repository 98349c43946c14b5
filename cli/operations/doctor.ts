import type { Command } from "commander";
import pLimit from "p-limit";
import type { RoomView } from "../../core/operations/room.ts";
import {
  checkProject,
  type Finding,
  findings,
  hasProblem,
  printFindings,
} from "../forges/checks.ts";
import type { ApiClient } from "../platform/client/client.ts";
import { type ClientOptions, clientCommand, clientFor } from "../platform/client/command.ts";
import { CliError, printJson } from "../platform/terminal.ts";

interface Model {
  slug: string;
  hasApiKey: boolean;
}

function checkModel(api: ApiClient, { slug, hasApiKey }: Model): Promise<Finding[]> {
  const check = "call";
  return findings(`model ${slug}`, check, async () => {
    const tried = await api.post<{ works: boolean; detail: string | null; elapsedMs: number }>(
      `/models/${slug}/try`,
    );
    if (tried.works && tried.detail) return [{ check, state: "warning", detail: tried.detail }];
    if (tried.works) return [{ check, state: "ok", detail: `Answered in ${tried.elapsedMs} ms.` }];
    const detail = `${hasApiKey ? "" : "It has no API key. "}${tried.detail}`;
    return [{ check, state: "problem", detail }];
  });
}

function checkIsolation(api: ApiClient): Promise<Finding[]> {
  const check = "script isolation";
  return findings("server", check, async () => {
    type Proof = { probes: { name: string; held: boolean; seen: string }[] };
    const { probes } = await api.post<Proof>("/script-isolation");
    const broken = probes.filter(({ held }) => !held);
    return broken.length === 0
      ? [{ check, state: "ok", detail: `Held against all ${probes.length} probes.` }]
      : broken.map(({ name, seen }) => ({ check, state: "problem", detail: `${name}: ${seen}` }));
  });
}

function checkStorage(api: ApiClient): Promise<Finding[]> {
  const check = "storage";
  return findings("server", check, async () => {
    const { state, detail } = await api.get<RoomView>("/storage");
    const states = { ok: "ok", filling: "warning", full: "problem", read_only: "problem" } as const;
    return [{ check, state: states[state], detail }];
  });
}

function lacking(check: string, detail: string): Finding[] {
  return [{ subject: "server", check, state: "warning", detail }];
}

async function checkAll(api: ApiClient): Promise<Finding[]> {
  const [models, projects] = await Promise.all([
    Array.fromAsync(api.list<Model>("/models")),
    Array.fromAsync(api.list<{ slug: string; connectionId: string | null }>("/projects")),
  ]);
  const connected = projects.filter(({ connectionId }) => connectionId !== null);

  const limit = pLimit(4);
  const found = await Promise.all([
    checkIsolation(api),
    checkStorage(api),
    models.length > 0
      ? []
      : lacking("model", "None is set, so only the practices that need no model are reviewed."),
    connected.length > 0 ? [] : lacking("forge", "No project has one. Run `assay connect URL`."),
    ...models.map((model) => limit(checkModel, api, model)),
    ...connected.map(({ slug }) => limit(checkProject, api, slug)),
  ]);
  return found.flat();
}

async function doctor(options: ClientOptions & { project?: string }): Promise<void> {
  const api = clientFor(options);
  const { role } = await api.get<{ role: string | null }>("/me");
  if (role !== "admin") throw new CliError("These checks need an admin's token.");

  const found = await (options.project ? checkProject(api, options.project) : checkAll(api));
  if (options.json) printJson({ checks: found });
  else printFindings(found);
  if (hasProblem(found)) process.exitCode = 1;
}

export function doctorVerbs(program: Command): void {
  clientCommand(program, "doctor", "name whatever is missing; exits 1 if anything is a problem")
    .option("--project <slug>", "check this project's forge and nothing else")
    .action(doctor);
}
