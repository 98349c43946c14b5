import * as z from "zod";
import { hydrate } from "../../../adapters/ledger/packets.ts";
import { loadDependencies } from "../../../adapters/ledger/requirements.ts";
import { manifest, manifestOf } from "../../../core/ledger/packets/handoff.ts";
import { type Packet, packet } from "../../../core/ledger/packets/packet.ts";
import { footingOf } from "../../../core/ledger/requirements/readiness.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal } from "../../../core/platform/api/refusal.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachRequirement } from "../requirements/reach.ts";

/** The packet that a claim would get now. */
export async function packetOf(
  { env, db, workspace, now }: Scope,
  requirement: Requirement,
  askedBytes?: number,
): Promise<Packet | Refusal> {
  const { base } = footingOf(requirement, await loadDependencies(db, requirement));
  return hydrate(env, db, workspace.id, requirement, {
    budgetBytes: askedBytes ?? requirement.budget.packetBytes,
    limitBytes: askedBytes ?? Infinity,
    base,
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
    return isRefusal(found)
      ? found
      : packetOf(context, found.requirement, context.query.budgetBytes);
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
