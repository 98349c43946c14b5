import * as z from "zod";
import { actionsOf, findAction, viewAction } from "../../adapters/outbox/records.ts";
import { commandsOf } from "../../adapters/platform/objects.ts";
import {
  actionStatus,
  actionView,
  type RelayCommands,
  relayAddress,
} from "../../core/outbox/action.ts";
import { admins } from "../../core/platform/access.ts";
import { notFound } from "../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../core/platform/api/shapes.ts";
import { audit, operation } from "../platform/operation.ts";

export const listActions = operation({
  name: "listActions",
  method: "GET",
  path: "/actions",
  summary: "List everything that has left or is to leave, newest first",
  access: admins,
  query: pageQuery.extend({ status: actionStatus.optional(), item: z.string().optional() }),
  reply: pageOf(actionView),
  async run({ db, workspace, query }) {
    return mapPage(await actionsOf(db, workspace.id, query), viewAction);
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

    const relay = commandsOf<RelayCommands>(env, relayAddress(workspace.id, action.lane));
    const refusal = await relay("retryAction", { actionId: action.id });
    if (refusal) return refusal;

    const retried = (await findAction(db, workspace.id, action.id)) ?? action;
    return commit([audit(context, "action.retried", action.id)], viewAction(retried));
  },
});
