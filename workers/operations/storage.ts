import * as z from "zod";
import { hostFor } from "../../adapters/forges/connections.ts";
import { suppliedAccounts } from "../../adapters/operations/erasure/accounts.ts";
import {
  beginErasure,
  continueErasure,
  continueErasures,
  linkedAccounts,
  namesOf,
  wasRemoved,
} from "../../adapters/operations/erasure/erasure.ts";
import { continuePacking } from "../../adapters/operations/packing.ts";
import {
  beginDeletion,
  continueDeletion,
  continueDeletions,
} from "../../adapters/operations/removal.ts";
import {
  applyRetention,
  retentionOf,
  storeRetention,
} from "../../adapters/operations/retention.ts";
import { deletions, type Erasure, erasures } from "../../adapters/operations/tables.ts";
import { listOwned, readPage } from "../../adapters/platform/database.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { forgeRefusal, isForgeFailure } from "../../core/forges/failure.ts";
import { label } from "../../core/ledger/requirements/words.ts";
import { retention } from "../../core/operations/retention.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse, refuseField } from "../../core/platform/api/refusal.ts";
import {
  displayName,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
  viewerOf,
} from "../../core/platform/api/shapes.ts";
import type { Subject } from "../console/subject.ts";
import { reachConnection } from "../forges/connections/view.ts";
import { audit, deploymentOperation, operation, type Scope } from "../platform/operation.ts";
import { keepsAnAdmin, mustStay, reachMember } from "../workspaces/members.ts";

const deletionView = z.object({
  id: z.string(),
  slug: z.string(),
  reason: z.string(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});

const viewDeletion = viewerOf(deletionView);

export const deleteWorkspace = operation({
  name: "deleteWorkspace",
  method: "DELETE",
  path: "",
  summary: "Delete a workspace and all that it holds, for good",
  rules: ["`confirm` is the workspace's slug."],
  access: admins,
  query: z.object({
    confirm: z.string().describe("The workspace's slug."),
    reason: displayName.default("An admin deleted it."),
  }),
  reply: deletionView,
  status: 202,
  async run({ env, db, workspace, query, now, commit }) {
    if (query.confirm !== workspace.slug) {
      return refuseField("confirm", `Type this workspace's slug, ${workspace.slug}.`);
    }

    const { deletion, statements } = beginDeletion(db, workspace, query.reason, now);
    const begun = await commit(statements, null);
    return isRefusal(begun) ? begun : viewDeletion(await continueDeletion(env, db, deletion));
  },
});

const listDeletions = deploymentOperation({
  name: "listDeletions",
  method: "GET",
  path: "/v1/deletions",
  summary: "List deleted workspaces, with when and why each went",
  access: "operator",
  query: pageQuery,
  reply: pageOf(deletionView),
  async run({ db, query }) {
    return mapPage(
      await readPage(db, deletions, { where: undefined, by: ["id"] }, query),
      viewDeletion,
    );
  },
});

const erasureView = z.object({
  id: z.string(),
  memberId: z.string().nullable(),
  status: z.enum(["running", "finished"]),
  itemsRemoved: z.int(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});

function viewErasure(erasure: Erasure): z.infer<typeof erasureView> {
  const status = erasure.finishedAt ? "finished" : "running";
  return viewerOf(erasureView)({ ...erasure, status });
}

/** Someone who was removed earlier may still be named beside the constats that they signed. */
async function checkMember(scope: Scope, id: string): Promise<Refusal | null> {
  const member = await reachMember(scope, id);
  if (!isRefusal(member)) return mustStay(scope, member);

  return (await wasRemoved(scope.db, scope.workspace.id, id)) ? null : member;
}

interface NamedAccount {
  connectionId: string;
  accountId: string;
  login?: string;
}

async function reachAccount(
  scope: Scope,
  { connectionId, accountId, login }: Partial<NamedAccount> & { connectionId: string },
): Promise<NamedAccount | Refusal> {
  const connection = await reachConnection(scope, connectionId);
  if (isRefusal(connection)) return connection;
  if (accountId) return { connectionId, accountId, login };
  if (!login) return refuseField("account.login", "Give their login, or their account's id.");

  const found = await (await hostFor(scope.env, scope.db, connection)).findAccount(login);
  if (isForgeFailure(found)) return forgeRefusal(found);
  return { connectionId, accountId: found.id, login: found.login };
}

export const erasePerson = operation({
  name: "erasePerson",
  method: "POST",
  path: "/erasures",
  summary: "Erase a person: their membership, their work's reviews, and what names them",
  rules: ["Name a `member`, an `account` with its login or id, a `suppliedAuthor` or an `owner`."],
  access: admins,
  body: z.strictObject({
    member: z.string().optional().describe("A member's id, present or removed."),
    account: z
      .strictObject({
        connectionId: z.string(),
        accountId: displayName.optional().describe("Looked up by the login, unless given."),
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
    const { member: memberId = null, suppliedAuthor, owner } = body;
    if (!memberId && !body.account && !suppliedAuthor && !owner) {
      return refuse(
        "invalid",
        "invalid_request",
        "body: name a member, an account, a suppliedAuthor or an owner.",
      );
    }
    const [stranger, account] = await Promise.all([
      memberId && checkMember(context, memberId),
      body.account && reachAccount(context, body.account),
    ]);
    if (isRefusal(stranger)) return stranger;
    if (isRefusal(account)) return account;

    const linked = await linkedAccounts(db, workspace.id, memberId);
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

    const erased = audit(context, "person.erased", erasure.id, { memberId });
    const statements = [...beginErasure(db, erasure, names), erased];
    const begun = await commit(statements, viewErasure(erasure), keepsAnAdmin);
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
    return mapPage(await listOwned(db, erasures, workspace.id, query), viewErasure);
  },
});

const getRetention = operation({
  name: "getRetention",
  method: "GET",
  path: "/retention",
  summary: "Read how many days each kind of data is kept",
  access: admins,
  reply: retention,
  run: ({ db, workspace }) => retentionOf(db, workspace.id),
});

const updateRetention = operation({
  name: "updateRetention",
  method: "PATCH",
  path: "/retention",
  summary: "Change how many days each kind of data is kept",
  access: admins,
  body: retention.partial(),
  reply: retention,
  async run(context) {
    const { db, workspace, body, commit } = context;
    const changed = storeRetention(db, workspace.id, body);
    const updated = audit(context, "retention.updated", workspace.id, body);
    return commit([changed, updated], { ...(await retentionOf(db, workspace.id)), ...body });
  },
});

export const storageSubject: Subject = {
  title: "Stored data",
  operations: [
    getRetention,
    updateRetention,
    erasePerson,
    listErasures,
    deleteWorkspace,
    listDeletions,
  ],

  async sweep(env, db, now) {
    await Promise.all([
      continueDeletions(env, db, now),
      continueErasures(env, db),
      applyRetention(env, db, now),
      continuePacking(env, db, now),
    ]);
  },
};
