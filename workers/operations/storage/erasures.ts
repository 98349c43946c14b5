import { and, asc, eq, isNull } from "drizzle-orm";
import * as z from "zod";
import { releases } from "../../../adapters/ledger/outcome-tables.ts";
import { type ErasedAccount, type Erasure, erasures } from "../../../adapters/operations/tables.ts";
import type { Env } from "../../../adapters/platform/bindings.ts";
import { commitAll, type Database, readPage } from "../../../adapters/platform/database.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { auditEvents, members } from "../../../adapters/platform/tables.ts";
import { conversations, observationMarks } from "../../../adapters/review/feedback/tables.ts";
import { eraseDisclosures } from "../../../adapters/witness/verdicts.ts";
import { forgeAccounts } from "../../../adapters/workspaces/tables.ts";
import { label } from "../../../core/ledger/requirements/words.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import {
  displayName,
  iso,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
} from "../../../core/platform/api/shapes.ts";
import { erasedWords, itemIdOf } from "../../../core/platform/item.ts";
import { conversationAddress } from "../../../core/review/feedback/conversations/turn.ts";
import { reachConnection } from "../../forges/connections/view.ts";
import { audit, operation, type Scope } from "../../platform/operation.ts";
import { keepsAnAdmin, reachMember } from "../../workspaces/members.ts";
import { eraseAccountStep, loginsOf, suppliedAccounts } from "./erase-account.ts";
import { eraseOwnerStep, eraseReasonsStep, markOwned, namesOf } from "./erase-owner.ts";
import { emptyInboxes, eraseItems } from "./items.ts";

const stepsAtOnce = 5;

const erasureView = z.object({
  id: z.string(),
  memberId: z.string().nullable(),
  status: z.enum(["running", "finished"]),
  itemsRemoved: z.int(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});

function viewErasure(erasure: Erasure): z.infer<typeof erasureView> {
  const { id, memberId, itemsRemoved, createdAt, finishedAt } = erasure;
  const status = finishedAt ? "finished" : "running";
  return {
    id,
    memberId,
    status,
    itemsRemoved,
    createdAt: iso(createdAt),
    finishedAt: iso(finishedAt),
  };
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
    db.delete(members).where(and(eq(members.id, memberId), eq(members.workspaceId, workspaceId))),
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
async function continueErasure(env: Env, db: Database, erasure: Erasure): Promise<Erasure> {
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

/** Someone who was removed earlier may still be named beside the constats that they signed. */
async function checkMember(scope: Scope, id: string): Promise<Refusal | null> {
  const member = await reachMember(scope, id);
  if (!isRefusal(member)) return null;

  const { workspaceId, name, subject } = auditEvents;
  const removal = and(
    eq(workspaceId, scope.workspace.id),
    eq(name, "member.removed"),
    eq(subject, id),
  );
  return (await scope.db.$count(auditEvents, removal)) > 0 ? null : member;
}

export const erasePerson = operation({
  name: "erasePerson",
  method: "POST",
  path: "/erasures",
  summary: "Erase a person: their membership, their work's reviews, and what names them",
  access: admins,
  body: z.strictObject({
    member: z.string().optional().describe("A member's id, present or removed."),
    account: z
      .strictObject({
        connectionId: z.string(),
        accountId: displayName,
        login: displayName.optional(),
      })
      .optional()
      .describe(
        "A forge account, by the forge's own id, and its login if it only ever commented. A member's linked ones are included.",
      ),
    suppliedAuthor: displayName.optional().describe("An author's id, or login, in supplied items."),
    owner: label
      .optional()
      .describe("An owner of requirements. A member's name and logins are included."),
  }),
  reply: erasureView,
  status: 202,
  async run(context) {
    const { env, db, workspace, body, now, commit } = context;
    const { member: memberId = null, account, suppliedAuthor, owner } = body;
    if (!memberId && !account && !suppliedAuthor && !owner) {
      return refuse(
        "invalid",
        "invalid_request",
        "body: name a member, an account, a suppliedAuthor or an owner.",
      );
    }
    const named = await Promise.all([
      memberId && checkMember(context, memberId),
      account && reachConnection(context, account.connectionId),
    ]);
    const refusal = named.find(isRefusal);
    if (refusal) return refusal;

    const linked = await db
      .select({
        connectionId: forgeAccounts.connectionId,
        accountId: forgeAccounts.accountId,
        login: forgeAccounts.login,
      })
      .from(forgeAccounts)
      .where(
        and(
          eq(forgeAccounts.workspaceId, workspace.id),
          eq(forgeAccounts.memberId, memberId ?? ""),
        ),
      );
    const supplied = suppliedAuthor ? await suppliedAccounts(db, workspace.id, suppliedAuthor) : [];
    const atForges = [...linked, ...(account ? [account] : [])].map(({ login, ...named }) => ({
      ...named,
      logins: login ? [login] : [],
    }));
    const erasure = {
      id: newId("era"),
      workspaceId: workspace.id,
      memberId,
      itemsRemoved: 0,
      accounts: [...atForges, ...supplied],
      createdAt: now,
      finishedAt: null,
    };

    const names = [
      ...(memberId ? await namesOf(db, workspace.id, memberId) : []),
      ...(owner ? [owner] : []),
    ];

    // The member loses their standing first, so that the last admin is refused before anything goes.
    const theirs = and(eq(members.id, memberId ?? ""), eq(members.workspaceId, workspace.id));
    const begun = await commit(
      [
        db.update(members).set({ role: "reader", name: erasedWords }).where(theirs),
        ...markOwned(db, erasure, names),
        db.insert(erasures).values(erasure),
        audit(context, "person.erased", erasure.id, { memberId }),
      ],
      viewErasure(erasure),
      keepsAnAdmin,
    );
    return isRefusal(begun) ? begun : viewErasure(await continueErasure(env, db, erasure));
  },
});

export const listErasures = operation({
  name: "listErasures",
  method: "GET",
  path: "/erasures",
  summary: "List erasures, with how far each has come",
  access: admins,
  query: pageQuery,
  reply: pageOf(erasureView),
  async run({ db, workspace, query }) {
    const where = eq(erasures.workspaceId, workspace.id);
    return mapPage(await readPage(db, erasures, { where, by: ["id"] }, query), viewErasure);
  },
});
