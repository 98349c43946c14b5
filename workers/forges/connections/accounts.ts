import * as z from "zod";
import {
  deleteAccountLink,
  findAccountLink,
  readAccountLinks,
} from "../../../adapters/forges/connection-records.ts";
import { hostFor } from "../../../adapters/forges/connections.ts";
import { forgeAccounts } from "../../../adapters/workspaces/tables.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal, notFound, refuse } from "../../../core/platform/api/refusal.ts";
import { displayName, mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { audit, operation } from "../../platform/operation.ts";
import { reachMember } from "../../workspaces/members.ts";
import { reachConnection } from "./view.ts";

const linkView = z
  .object({ accountId: z.string(), login: z.string(), memberId: z.string() })
  .meta({ id: "ForgeAccount" });

export const linkForgeAccount = operation({
  name: "linkForgeAccount",
  method: "POST",
  path: "/connections/{connection}/accounts",
  summary: "Say which member a forge account belongs to",
  access: admins,
  body: z.strictObject({
    member: z.string(),
    login: displayName,
    accountId: displayName.optional().describe("Looked up by the login, unless given"),
  }),
  reply: linkView,
  status: 201,
  async run(context) {
    const { env, db, workspace, params, body, commit } = context;
    const connection = await reachConnection(context, params.connection);
    if (isRefusal(connection)) return connection;
    const member = await reachMember(context, body.member);
    if (isRefusal(member)) return member;

    const { accountId: id, login } = body;
    const account = id
      ? { id, login }
      : await (await hostFor(env, db, connection)).findAccount(login);
    if (isForgeFailure(account)) return forgeRefusal(account);

    const link = { accountId: account.id, login: account.login, memberId: member.id };
    const place = { workspaceId: workspace.id, connectionId: connection.id };
    const statements = [
      db.insert(forgeAccounts).values({ ...link, ...place }),
      audit(context, "forge_account.linked", member.id, { connectionId: connection.id }),
    ];
    const detail = `${link.login} is linked already. Unlink that account first.`;
    return commit(statements, link, {
      "forge_accounts.account_id": refuse("conflict", "account_linked", detail),
    });
  },
});

export const listForgeAccounts = operation({
  name: "listForgeAccounts",
  method: "GET",
  path: "/connections/{connection}/accounts",
  summary: "List the forge accounts that are linked to members",
  access: admins,
  query: pageQuery,
  reply: pageOf(linkView),
  async run(context) {
    const connection = await reachConnection(context, context.params.connection);
    if (isRefusal(connection)) return connection;

    const page = await readAccountLinks(context.db, connection.id, context.query);
    return mapPage(page, ({ accountId, login, memberId }) => ({ accountId, login, memberId }));
  },
});

export const unlinkForgeAccount = operation({
  name: "unlinkForgeAccount",
  method: "DELETE",
  path: "/connections/{connection}/accounts/{account}",
  summary: "Part a forge account from its member",
  access: admins,
  reply: z.null(),
  async run(context) {
    const { db, workspace, params, commit } = context;
    const { connection: connectionId, account: accountId } = params;
    const link = await findAccountLink(db, { workspaceId: workspace.id, connectionId, accountId });
    if (!link) return notFound("forge account", accountId);

    const unlinked = audit(context, "forge_account.unlinked", link.memberId, { connectionId });
    return commit([deleteAccountLink(db, link), unlinked], null);
  },
});
