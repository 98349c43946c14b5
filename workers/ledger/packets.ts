import * as z from "zod";
import type { HandoffRow } from "../../adapters/ledger/attempt-tables.ts";
import { hydrate, pageOfHandoffs, storeHandoff } from "../../adapters/ledger/packets.ts";
import { readRemarks } from "../../adapters/ledger/remarks.ts";
import { loadDependencies } from "../../adapters/ledger/requirements.ts";
import { getBlob, putBlob } from "../../adapters/platform/blobs.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { changeToContinue } from "../../core/ledger/attempts/lifecycle.ts";
import { containerOrder, containerSpecOf } from "../../core/ledger/packets/container.ts";
import { handoff, manifest, manifestOf } from "../../core/ledger/packets/handoff.ts";
import { contextEntry, type Packet, packet } from "../../core/ledger/packets/packet.ts";
import type { Remarks } from "../../core/ledger/packets/remarks.ts";
import { budget } from "../../core/ledger/requirements/envelope.ts";
import { footingOf, packetBudgetOf } from "../../core/ledger/requirements/readiness.ts";
import type { Requirement } from "../../core/ledger/requirements/requirement.ts";
import { legalMoves } from "../../core/ledger/requirements/transitions.ts";
import { requirementView } from "../../core/ledger/requirements/views.ts";
import { filing, label } from "../../core/ledger/requirements/words.ts";
import { actorOf, authors } from "../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../core/platform/api/shapes.ts";
import { stateInWords } from "../../core/platform/glossary.ts";
import { ledgerLimits } from "../../core/platform/limits.ts";
import { mask } from "../../core/platform/masking/masking.ts";
import { daySeconds } from "../../core/platform/time.ts";
import { operation, type Scope } from "../platform/operation.ts";
import { commandsFor, reachRequirement } from "./reach.ts";

/** The packet that a claim would get now. */
async function packetOf(
  { env, db, workspace, now }: Scope,
  requirement: Requirement,
  askedBytes: number | undefined,
  remarks?: Remarks,
): Promise<Packet | Refusal> {
  const { base } = footingOf(requirement, await loadDependencies(db, requirement));
  return hydrate(env, db, workspace.id, requirement, {
    budgetBytes: askedBytes ?? packetBudgetOf(requirement),
    limitBytes: askedBytes ?? Infinity,
    base,
    remarks,
    now,
  });
}

export const getPacket = operation({
  name: "getPacket",
  method: "GET",
  path: "/requirements/{requirement}/packet",
  summary: "Build a requirement's packet and prompt, without claiming it",
  access: authors,
  query: z.object({
    budgetBytes: z.coerce.number().int().min(1).max(ledgerLimits.packetBytes).optional(),
  }),
  reply: packet,
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    if (isRefusal(found)) return found;

    const { pullRequest } = changeToContinue(found.requirement);
    const remarks = await readRemarks(context.env, context.db, found.row.projectId, pullRequest);
    return packetOf(context, found.requirement, context.query.budgetBytes, remarks);
  },
});

export const getManifest = operation({
  name: "getManifest",
  method: "GET",
  path: "/requirements/{requirement}/manifest",
  summary: "Order the steps of a requirement's task list, with their artifacts",
  access: authors,
  reply: manifest,
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    return isRefusal(found) ? found : manifestOf(found.requirement);
  },
});

const yearSeconds = 365 * daySeconds;

export const attachContext = operation({
  name: "attachContext",
  method: "POST",
  path: "/requirements/{requirement}/context",
  summary: "Attach reference text for the packet; the same text is stored once",
  rules: ["`text` holds no NUL."],
  access: authors,
  body: z.strictObject({
    text: z
      .string()
      .min(1)
      .refine((text) => !text.includes("\0"), "context is text, and this holds a NUL"),
    label: label.default("context"),
    priority: filing.shape.priority.default(0),
    expiresInSeconds: z
      .int()
      .min(1)
      .max(10 * yearSeconds)
      .optional(),
  }),
  reply: requirementView,
  status: 201,
  reach: (context) => commandsFor(context, context.params.requirement),
  async run(context, send) {
    const { env, workspace, caller, body, now, receipt } = context;
    const expiresAt = body.expiresInSeconds ? now + body.expiresInSeconds * 1000 : null;
    const text = mask(body.text);
    const entry = contextEntry(text, { ...body, expiresAt });
    const maxBytes = ledgerLimits.contextBytes;
    if (entry.bytes > maxBytes) {
      const detail = `The text is ${entry.bytes} bytes, and the limit is ${maxBytes}.`;
      return refuse("too_large", "context_too_large", detail, { maxBytes });
    }
    await putBlob(env, workspace.id, "context", text);
    return send("attachContext", { context: entry, by: actorOf(caller) }, receipt);
  },
});

export const getContext = operation({
  name: "getContext",
  method: "GET",
  path: "/requirements/{requirement}/context/{digest}",
  summary: "Read attached context",
  access: authors,
  reply: z.object({ digest: z.string(), text: z.string() }),
  async run(context) {
    const { digest, requirement } = context.params;
    const found = await reachRequirement(context, requirement);
    if (isRefusal(found)) return found;

    const attached = found.requirement.contexts.some((entry) => entry.digest === digest);
    const address = { workspaceId: context.workspace.id, shelf: "context" as const, digest };
    const blob = attached ? await getBlob(context.env, address) : null;
    return blob ? { digest, text: await blob.text() } : notFound("context", digest);
  },
});

export const removeContext = operation({
  name: "removeContext",
  method: "DELETE",
  path: "/requirements/{requirement}/context/{digest}",
  summary: "Leave attached context out of later packets",
  access: authors,
  reply: requirementView,
  async run(context) {
    const { digest, requirement } = context.params;
    const send = await commandsFor(context, requirement);
    return isRefusal(send) ? send : send("removeContext", { digest, by: actorOf(context.caller) });
  },
});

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
  reach: (context) => reachRequirement(context, context.params.requirement),
  async run(context, found) {
    const { db, workspace, caller, body, now, commit } = context;
    const { id: requirementId, state, approval } = found.requirement;
    if (!approval || state === "withdrawn") {
      const detail = `The requirement is ${stateInWords(state)}, and only approved words are handed off.`;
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
  reach: (context) => reachRequirement(context, context.params.requirement),
  async run(context, found) {
    return mapPage(await pageOfHandoffs(context.db, found.row.id, context.query), viewHandoff);
  },
});
