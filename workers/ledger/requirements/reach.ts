import { and, eq, inArray, type SQL } from "drizzle-orm";
import { requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { loadRequirements, type StoredRequirement } from "../../../adapters/ledger/requirements.ts";
import { type CommandSender, commandsOf } from "../../../adapters/platform/objects.ts";
import { projects } from "../../../adapters/workspaces/tables.ts";
import type { RequirementCommands } from "../../../core/ledger/requirements/commands.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { numberIn } from "../../../core/ledger/requirements/words.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import type { Scope } from "../../platform/operation.ts";
import { mayReach, reachProject } from "../../workspaces/reach.ts";

const idShape = /^req_[0-9a-z]{26,}$/;

async function named(scope: Scope, name: string): Promise<SQL | undefined | Refusal> {
  const { db, workspace } = scope;
  const [, project, own = name] = /^(?:([^:]+):)?(.*)$/s.exec(name) ?? [];
  if (idShape.test(own))
    return and(eq(requirements.id, own), eq(requirements.workspaceId, workspace.id));

  const one = project === undefined ? null : await reachProject(scope, project);
  if (isRefusal(one)) return one;
  const all = db
    .select({ id: projects.id })
    .from(projects)
    .where(eq(projects.workspaceId, workspace.id));
  const within = one ? eq(requirements.projectId, one.id) : inArray(requirements.projectId, all);
  const number = numberIn(own);
  return and(within, number === null ? eq(requirements.key, own) : eq(requirements.number, number));
}

/** A requirement by id, `REQ-12` or key. If several projects have that name, `PROJECT:` goes first. */
export async function reachRequirement<Witness = unknown>(
  scope: Scope,
  name: string,
): Promise<StoredRequirement<Witness> | Refusal> {
  const where = await named(scope, name);
  if (isRefusal(where)) return where;

  const found = await loadRequirements<Witness>(scope.db, where);
  const reached = await Promise.all(found.map(({ row }) => mayReach(scope, row.projectId)));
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

/** The id of the project that a list is narrowed to, if any. */
export async function projectFilter(
  scope: Scope,
  name: string | undefined,
): Promise<string | undefined | Refusal> {
  if (name === undefined) {
    return scope.caller.kind === "member" ? undefined : (scope.caller.projectId ?? undefined);
  }
  const project = await reachProject(scope, name);
  return isRefusal(project) ? project : project.id;
}
