import * as z from "zod";
import type { HandoffRow } from "../../../adapters/ledger/attempt-tables.ts";
import { pageOfHandoffs, storeHandoff } from "../../../adapters/ledger/packets.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { containerOrder, containerSpecOf } from "../../../core/ledger/packets/container.ts";
import { handoff, manifestOf } from "../../../core/ledger/packets/handoff.ts";
import { budget } from "../../../core/ledger/requirements/envelope.ts";
import { legalMoves } from "../../../core/ledger/requirements/transitions.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../../core/platform/api/shapes.ts";
import { operation } from "../../platform/operation.ts";
import { reachRequirement } from "../requirements/reach.ts";
import { packetOf } from "./packets.ts";

export const handoffView = handoff.extend({
  id: z.string(),
  createdBy: z.string(),
  createdAt: timestamp,
});

export function viewHandoff(row: HandoffRow): z.infer<typeof handoffView> {
  return { id: row.id, ...row.payload, createdBy: row.createdBy, createdAt: iso(row.createdAt) };
}

export const createHandoff = operation({
  name: "createHandoff",
  method: "POST",
  path: "/requirements/{requirement}/handoffs",
  summary:
    "Record a manifest, a container spec and a packet, each with its hash; it starts nothing",
  access: authors,
  body: containerOrder
    .partial({ workdir: true })
    .extend({ budgetBytes: budget.shape.packetBytes.optional() }),
  reply: handoffView,
  status: 201,
  async run(context) {
    const { db, workspace, caller, body, now, commit } = context;
    const found = await reachRequirement(context, context.params.requirement);
    if (isRefusal(found)) return found;
    const { id: requirementId, state, approval } = found.requirement;
    if (!approval || state === "withdrawn") {
      const detail = `The requirement is ${state}, and only approved words are handed off.`;
      return refuse("conflict", "illegal_move", detail, { state, legalMoves: legalMoves(state) });
    }

    const manifest = manifestOf(found.requirement);
    if (isRefusal(manifest)) return manifest;
    const packet = await packetOf(context, found.requirement, body.budgetBytes);
    if (isRefusal(packet)) return packet;
    const containerSpec = containerSpecOf({ workdir: `/srv/assay/work/${requirementId}`, ...body });

    const row = {
      id: newId("hnd"),
      workspaceId: workspace.id,
      requirementId,
      payload: { manifest, containerSpec, packet, executionAuthorized: false as const },
      createdBy: caller.id,
      createdAt: now,
    };
    return commit(storeHandoff(db, row), viewHandoff(row));
  },
});

export const listHandoffs = operation({
  name: "listHandoffs",
  method: "GET",
  path: "/requirements/{requirement}/handoffs",
  summary: "List a requirement's handoffs",
  access: authors,
  query: pageQuery,
  reply: pageOf(handoffView),
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    if (isRefusal(found)) return found;
    return mapPage(await pageOfHandoffs(context.db, found.row.id, context.query), viewHandoff);
  },
});
