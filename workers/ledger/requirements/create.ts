import * as z from "zod";
import { findRequirement } from "../../../adapters/ledger/requirements.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { type Ask, ask, draftOf } from "../../../core/ledger/requirements/ask.ts";
import type { RequirementCommands } from "../../../core/ledger/requirements/commands.ts";
import {
  type RequirementOrigin,
  requirementAddress,
} from "../../../core/ledger/requirements/requirement.ts";
import { type RequirementView, requirementView } from "../../../core/ledger/requirements/views.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import {
  isRefusal,
  type Receipt,
  type Refusal,
  refuse,
} from "../../../core/platform/api/refusal.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";

/** A key decides the id, so two requests with one key meet at one item. */
export function idOfKey(projectId: string, key: string): string {
  return derivedId("req", projectId, key);
}

export async function dependencyIds(
  { db }: Scope,
  projectId: string,
  names: string[],
): Promise<string[] | Refusal> {
  const rows = await Promise.all(names.map((name) => findRequirement(db, projectId, name)));
  const unknown = names.filter((_, index) => !rows[index]);
  if (unknown.length === 0) return rows.flatMap((row) => row?.id ?? []);

  const detail = `dependencies: this project has no requirement "${unknown.join('", "')}".`;
  return refuse("unprocessable", "unknown_dependency", detail, { unknown });
}

/** `asked.dependencies` must hold ids. */
export function storeAsk(
  { env, workspace, caller }: Scope,
  projectId: string,
  asked: Ask,
  { issue = null, receipt }: { issue?: RequirementOrigin["issue"]; receipt?: Receipt | undefined },
): Promise<RequirementView | Refusal> {
  const { key = null } = asked;
  const id = key === null ? newId("req") : idOfKey(projectId, key);
  const address = requirementAddress({ workspaceId: workspace.id, projectId, id });
  const order = { ...draftOf(asked), key, issue, by: actorOf(caller) };
  return commandsOf<RequirementCommands>(env, address)("create", order, receipt);
}

export const createRequirement = operation({
  name: "createRequirement",
  method: "POST",
  path: "/requirements",
  summary: "Write a requirement, as a draft",
  access: authors,
  body: ask.extend({ project: z.string() }),
  reply: requirementView,
  status: 201,
  async run(context) {
    const { body, receipt } = context;
    const project = await reachProject(context, body.project);
    if (isRefusal(project)) return project;
    const dependencies = await dependencyIds(context, project.id, body.dependencies ?? []);
    if (isRefusal(dependencies)) return dependencies;

    return storeAsk(context, project.id, { ...body, dependencies }, { receipt });
  },
});
