import * as z from "zod";
import {
  loadRequirement,
  loadRequirementsNamed,
  type Reach,
  type StoredRequirement,
} from "../../adapters/ledger/requirements.ts";
import { type CommandSender, commandsOf } from "../../adapters/platform/objects.ts";
import type { RequirementCommands } from "../../core/ledger/requirements/commands.ts";
import { requirementAddress } from "../../core/ledger/requirements/requirement.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { pageQuery } from "../../core/platform/api/shapes.ts";
import type { Scope } from "../platform/operation.ts";
import { mayReach, reachProject } from "../workspaces/reach.ts";

const idShape = /^req_[0-9a-z]{26,}$/;

async function named<Witness>(
  scope: Scope,
  name: string,
): Promise<StoredRequirement<Witness>[] | Refusal> {
  const { db, workspace } = scope;
  const [, project, own = name] = /^(?:([^:]+):)?(.*)$/s.exec(name) ?? [];
  if (idShape.test(own)) {
    const found = await loadRequirement<Witness>(db, workspace.id, own);
    return found ? [found] : [];
  }

  const one = project === undefined ? null : await reachProject(scope, project);
  if (isRefusal(one)) return one;
  return loadRequirementsNamed(db, { workspaceId: workspace.id, projectId: one?.id }, own);
}

/**
 * A requirement by id, `REQ-12` or key. If several projects have that name, `PROJECT:` goes first.
 * An attempt's token reaches only its own, until another attempt starts.
 */
export async function reachRequirement<Witness = unknown>(
  scope: Scope,
  name: string,
): Promise<StoredRequirement<Witness> | Refusal> {
  const found = await named<Witness>(scope, name);
  if (isRefusal(found)) return found;

  const { caller } = scope;
  const reached = await Promise.all(
    found.map(({ row }) =>
      caller.kind === "attempt"
        ? row.attemptId !== null && row.attemptId === caller.attemptId
        : mayReach(scope, row.projectId),
    ),
  );
  const [only, another] = found.filter((_, index) => reached[index]);
  if (!another) return only ?? notFound("requirement", name);

  const detail = `Several projects have a ${name}. Name one, as in PROJECT:${name}.`;
  return refuse("invalid", "ambiguous_requirement", detail);
}

/** The commands of a requirement that the caller may reach. */
export async function commandsFor(
  scope: Scope,
  name: string,
): Promise<CommandSender<RequirementCommands> | Refusal> {
  const found = await reachRequirement(scope, name);
  return isRefusal(found) ? found : commandsOf(scope.env, requirementAddress(found.row));
}

/** What a list covers: the project that it names, or that the caller's token is tied to. */
export async function reachOf(scope: Scope, name: string | undefined): Promise<Reach | Refusal> {
  const { workspace, caller } = scope;
  if (name === undefined) {
    const projectId = caller.kind === "member" ? undefined : (caller.projectId ?? undefined);
    return { workspaceId: workspace.id, projectId };
  }
  const project = await reachProject(scope, name);
  return isRefusal(project) ? project : { workspaceId: workspace.id, projectId: project.id };
}

export const projectPageQuery = pageQuery.extend({ project: z.string().optional() });
