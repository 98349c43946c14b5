import { and, eq, inArray, or, sql } from "drizzle-orm";
import { reasonsGivenBy } from "../../../adapters/ledger/reasons.ts";
import { requirements } from "../../../adapters/ledger/requirement-tables.ts";
import type { Erasure } from "../../../adapters/operations/tables.ts";
import type { Env } from "../../../adapters/platform/bindings.ts";
import type { Database, Statement } from "../../../adapters/platform/database.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { itemEvents, members } from "../../../adapters/platform/tables.ts";
import { forgeAccounts } from "../../../adapters/workspaces/tables.ts";
import type { RequirementCommands } from "../../../core/ledger/requirements/commands.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";

const requirementsPerStep = 100;

type Begun = Pick<Erasure, "id" | "workspaceId">;

/** What a requirement's owner may call this member. */
export async function namesOf(
  db: Database,
  workspaceId: string,
  memberId: string,
): Promise<string[]> {
  const rows = await db
    .select({ name: members.name, login: forgeAccounts.login })
    .from(members)
    .leftJoin(forgeAccounts, eq(forgeAccounts.memberId, members.id))
    .where(and(eq(members.id, memberId), eq(members.workspaceId, workspaceId)));
  return rows.flatMap(({ name, login }) => (login ? [name, login] : name));
}

/** Puts the erasure's id in place of these owners, so that it can go on without keeping a name. */
export function markOwned(db: Database, { id, workspaceId }: Begun, names: string[]): Statement[] {
  if (names.length === 0) return [];

  const named = names.map(
    (name) => sql`lower(ltrim(${requirements.owner}, '@')) = lower(ltrim(${name}, '@'))`,
  );
  const theirs = and(eq(requirements.workspaceId, workspaceId), or(...named));
  return [db.update(requirements).set({ owner: id }).where(theirs)];
}

/** Takes a member's reasons out of some requirements, and says whether that was all of them. */
export async function eraseReasonsStep(
  env: Env,
  db: Database,
  workspaceId: string,
  memberId: string,
): Promise<boolean> {
  const reasoned = db
    .select({ itemId: itemEvents.itemId })
    .from(itemEvents)
    .where(and(eq(itemEvents.workspaceId, workspaceId), reasonsGivenBy(memberId)));
  const found = await db
    .select({ id: requirements.id, projectId: requirements.projectId })
    .from(requirements)
    .where(and(eq(requirements.workspaceId, workspaceId), inArray(requirements.itemId, reasoned)))
    .limit(requirementsPerStep);

  for (const requirement of found) {
    const address = requirementAddress({ ...requirement, workspaceId });
    await commandsOf<RequirementCommands>(env, address)("eraseReasons", { memberId });
  }
  return found.length < requirementsPerStep;
}

/** Takes the owner off some of the marked requirements, and says whether that was all of them. */
export async function eraseOwnerStep(
  env: Env,
  db: Database,
  { id, workspaceId }: Begun,
): Promise<boolean> {
  const marked = await db
    .select({ id: requirements.id, projectId: requirements.projectId })
    .from(requirements)
    .where(and(eq(requirements.workspaceId, workspaceId), eq(requirements.owner, id)))
    .limit(requirementsPerStep);

  for (const requirement of marked) {
    const address = requirementAddress({ ...requirement, workspaceId });
    await commandsOf<RequirementCommands>(env, address)("eraseOwner", null);
  }
  return marked.length < requirementsPerStep;
}
