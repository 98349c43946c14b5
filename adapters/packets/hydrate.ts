import type { Refusal } from "../../core/api/refusal.ts";
import { buildPacket, type Packet, type PacketOrder } from "../../core/packets/packet.ts";
import type { Requirement } from "../../core/requirements/requirement.ts";
import { getBlob } from "../blobs/blobs.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database } from "../records/database.ts";
import { standingRefusals } from "../records/requirements/refusals.ts";

/** A requirement's packet, with its context read from R2. It writes nothing. */
export async function hydrate(
  env: Env,
  db: Database,
  workspaceId: string,
  requirement: Requirement,
  order: Omit<PacketOrder, "read" | "refusals">,
): Promise<Packet | Refusal> {
  return buildPacket(requirement, {
    ...order,
    refusals: await standingRefusals(db, requirement),
    async read(digest) {
      return (await getBlob(env, { workspaceId, shelf: "context", digest }))?.text() ?? null;
    },
  });
}
