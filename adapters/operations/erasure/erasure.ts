import { and, asc, eq, inArray, isNull, or, type SQL, sql } from "drizzle-orm";
import type { RequirementCommands } from "../../../core/ledger/requirements/commands.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { erasedWords, type ItemAddress, itemIdOf } from "../../../core/platform/item.ts";
import { conversationAddress } from "../../../core/review/feedback/conversation.ts";
import { reasonsGivenBy } from "../../ledger/board.ts";
import { releases } from "../../ledger/outcome-tables.ts";
import { requirements } from "../../ledger/requirement-tables.ts";
import type { Env } from "../../platform/bindings.ts";
import { commitAll, type Database, deleteOwned, type Statement } from "../../platform/database.ts";
import { commandsOf } from "../../platform/objects.ts";
import { auditEvents, itemEvents, members } from "../../platform/tables.ts";
import { conversations, observationMarks } from "../../review/feedback/tables.ts";
import { eraseDisclosures } from "../../witness/verdicts.ts";
import { forgeAccounts, formerMembers } from "../../workspaces/tables.ts";
import { emptyInboxes, eraseItems, stepsAtOnce } from "../removal.ts";
import { type ErasedAccount, type Erasure, erasures } from "../tables.ts";
import { eraseAccountStep, loginsOf } from "./accounts.ts";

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
function markOwned(db: Database, { id, workspaceId }: Begun, names: string[]): Statement[] {
  if (names.length === 0) return [];

  const named = names.map(
    (name) => sql`lower(ltrim(${requirements.owner}, '@')) = lower(ltrim(${name}, '@'))`,
  );
  const theirs = and(eq(requirements.workspaceId, workspaceId), or(...named));
  return [db.update(requirements).set({ owner: id }).where(theirs)];
}

async function someRequirements(
  db: Database,
  workspaceId: string,
  where: SQL,
): Promise<ItemAddress[]> {
  const found = await db
    .select({ id: requirements.id, projectId: requirements.projectId })
    .from(requirements)
    .where(and(eq(requirements.workspaceId, workspaceId), where))
    .limit(requirementsPerStep);
  return found.map((requirement) => requirementAddress({ ...requirement, workspaceId }));
}

/** Takes a member's reasons out of some requirements, and says whether that was all of them. */
async function eraseReasonsStep(
  env: Env,
  db: Database,
  workspaceId: string,
  memberId: string,
): Promise<boolean> {
  const reasoned = db
    .select({ itemId: itemEvents.itemId })
    .from(itemEvents)
    .where(and(eq(itemEvents.workspaceId, workspaceId), reasonsGivenBy(memberId)));
  const found = await someRequirements(db, workspaceId, inArray(requirements.itemId, reasoned));
  for (const address of found) {
    await commandsOf<RequirementCommands>(env, address)("eraseReasons", { memberId });
  }
  return found.length < requirementsPerStep;
}

/** Takes the owner off some of the marked requirements, and says whether that was all of them. */
async function eraseOwnerStep(
  env: Env,
  db: Database,
  { id, workspaceId }: Begun,
): Promise<boolean> {
  const marked = await someRequirements(db, workspaceId, eq(requirements.owner, id));
  for (const address of marked) {
    await commandsOf<RequirementCommands>(env, address)("eraseOwner", null);
  }
  return marked.length < requirementsPerStep;
}

async function eraseMember(
  env: Env,
  db: Database,
  workspaceId: string,
  memberId: string,
): Promise<void> {
  const own = and(eq(conversations.workspaceId, workspaceId), eq(conversations.memberId, memberId));
  const held = await db.select({ id: conversations.id }).from(conversations).where(own);
  const addresses = held.map(({ id }) => conversationAddress(workspaceId, id));
  await eraseItems(
    env,
    addresses.map((address) => ({ ...address, id: itemIdOf(address) })),
  );

  await commitAll(db, [
    ...eraseDisclosures(db, workspaceId, memberId),
    db
      .update(releases)
      .set({ reason: null })
      .where(and(eq(releases.workspaceId, workspaceId), eq(releases.waivedBy, memberId))),
    db
      .update(observationMarks)
      .set({ reason: erasedWords })
      .where(
        and(eq(observationMarks.workspaceId, workspaceId), eq(observationMarks.markedBy, memberId)),
      ),
    deleteOwned(db, members, workspaceId, memberId),
    deleteOwned(db, formerMembers, workspaceId, memberId),
  ]);
}

/** Finds what the accounts were called, and stores that before anything that says so is removed. */
async function noteLogins(
  db: Database,
  { id, workspaceId, accounts }: Erasure,
): Promise<ErasedAccount[]> {
  const noted = await Promise.all(
    accounts.map(async (one) => ({ ...one, logins: await loginsOf(db, workspaceId, one) })),
  );
  await db
    .update(erasures)
    .set({ accounts: noted })
    .where(and(eq(erasures.id, id), isNull(erasures.finishedAt)));
  return noted;
}

/** Does a bounded share of an erasure. Every step is safe to repeat, and the sweep does the rest. */
export async function continueErasure(env: Env, db: Database, erasure: Erasure): Promise<Erasure> {
  const { id, workspaceId, memberId } = erasure;
  if (memberId) await eraseMember(env, db, workspaceId, memberId);

  const disowned = await eraseOwnerStep(env, db, erasure);
  const silenced = !memberId || (await eraseReasonsStep(env, db, workspaceId, memberId));
  if (
    erasure.accounts.length > 0 &&
    !(await emptyInboxes(env, db, workspaceId, erasure.createdAt))
  ) {
    return erasure;
  }

  const accounts = await noteLogins(db, erasure);
  let { itemsRemoved } = erasure;
  for (let steps = 0; steps < stepsAtOnce && accounts[0]; steps++) {
    const { removed, left } = await eraseAccountStep(env, db, workspaceId, accounts[0]);
    itemsRemoved += removed;
    if (left) accounts[0] = left;
    else accounts.shift();
  }

  const progress = {
    accounts,
    itemsRemoved,
    finishedAt: disowned && silenced && accounts.length === 0 ? Date.now() : null,
  };
  await db.update(erasures).set(progress).where(eq(erasures.id, id));
  return { ...erasure, ...progress };
}

export async function continueErasures(env: Env, db: Database): Promise<void> {
  const unfinished = isNull(erasures.finishedAt);
  const oldest = await db
    .select()
    .from(erasures)
    .where(unfinished)
    .orderBy(asc(erasures.createdAt))
    .get();
  if (oldest) await continueErasure(env, db, oldest);
}

export async function wasRemoved(
  db: Database,
  workspace: string,
  memberId: string,
): Promise<boolean> {
  const { workspaceId, name, subject } = auditEvents;
  const removal = and(
    eq(workspaceId, workspace),
    eq(name, "member.removed"),
    eq(subject, memberId),
  );
  return (await db.$count(auditEvents, removal)) > 0;
}

export function linkedAccounts(
  db: Database,
  workspaceId: string,
  memberId: string | null,
): Promise<{ connectionId: string; accountId: string; login: string }[]> {
  const { connectionId, accountId, login } = forgeAccounts;
  const own = and(
    eq(forgeAccounts.workspaceId, workspaceId),
    eq(forgeAccounts.memberId, memberId ?? ""),
  );
  return db.select({ connectionId, accountId, login }).from(forgeAccounts).where(own);
}

/** The member loses their role first, so that the last admin is refused before anything goes. */
export function beginErasure(db: Database, erasure: Erasure, ownerNames: string[]): Statement[] {
  const { workspaceId, memberId } = erasure;
  const theirs = and(eq(members.id, memberId ?? ""), eq(members.workspaceId, workspaceId));
  return [
    db.update(members).set({ role: "reader", name: erasedWords }).where(theirs),
    ...markOwned(db, erasure, ownerNames),
    db.insert(erasures).values(erasure),
  ];
}
