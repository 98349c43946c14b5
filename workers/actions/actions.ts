import { and } from "drizzle-orm";
import * as z from "zod";
import { commandsOf } from "../../adapters/platform/objects.ts";
import { findAction } from "../../adapters/records/actions/actions.ts";
import { actions } from "../../adapters/records/actions/tables.ts";
import { viewAction } from "../../adapters/records/actions/view.ts";
import { equalIfGiven } from "../../adapters/records/database.ts";
import { readPage } from "../../adapters/records/paging.ts";
import { actionStatus, type LaneCommands, laneAddress } from "../../core/actions/action.ts";
import { actionView } from "../../core/actions/view.ts";
import { mapPage, pageOf, pageQuery } from "../../core/api/page.ts";
import { notFound } from "../../core/api/refusal.ts";
import { admins } from "../../core/workspaces/access.ts";
import { ownedBy } from "../../workers/items/reach.ts";
import { audit } from "../api/audit.ts";
import { operation } from "../api/operation.ts";

export const listActions = operation({
  name: "listActions",
  method: "GET",
  path: "/actions",
  summary: "List everything that has left or is to leave, newest first",
  access: admins,
  query: pageQuery.extend({ status: actionStatus.optional(), item: z.string().optional() }),
  reply: pageOf(actionView),
  async run({ db, workspace, query }) {
    const where = and(
      ownedBy(actions.workspaceId, workspace.id, query.item),
      equalIfGiven(actions.status, query.status),
      equalIfGiven(actions.itemId, query.item),
    );
    return mapPage(await readPage(db, actions, { where, by: ["id"] }, query), viewAction);
  },
});

export const getAction = operation({
  name: "getAction",
  method: "GET",
  path: "/actions/{id}",
  summary: "Read one action",
  access: admins,
  reply: actionView,
  async run({ db, workspace, params }) {
    const action = await findAction(db, workspace.id, params.id);
    return action ? viewAction(action) : notFound("action", params.id);
  },
});

export const retryAction = operation({
  name: "retryAction",
  method: "POST",
  path: "/actions/{id}/retry",
  summary: "Send a failed action again, or read an unconfirmed one back again",
  access: admins,
  reply: actionView,
  status: 202,
  async run(context) {
    const { env, db, workspace, params, commit } = context;
    const action = await findAction(db, workspace.id, params.id);
    if (!action) return notFound("action", params.id);

    const lane = commandsOf<LaneCommands>(env, laneAddress(workspace.id, action.lane));
    const refusal = await lane("retryAction", { actionId: action.id });
    if (refusal) return refusal;

    const retried = (await findAction(db, workspace.id, action.id)) ?? action;
    return commit([audit(context, "action.retried", action.id)], viewAction(retried));
  },
});
