import { and, eq } from "drizzle-orm";
import { buildPacket, type Packet, type PacketOrder } from "../../core/ledger/packets/packet.ts";
import type { Requirement } from "../../core/ledger/requirements/requirement.ts";
import type { Refusal } from "../../core/platform/api/refusal.ts";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import type { Env } from "../platform/bindings.ts";
import { getBlob } from "../platform/blobs.ts";
import { among, type Database, readPage, type Statement } from "../platform/database.ts";
import { attachedContexts, type HandoffRow, handoffs } from "./attempt-tables.ts";
import { standingRefusals } from "./requirements.ts";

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

/** Which of these blobs of the `context` shelf must stay: some requirement has it attached. */
export async function sparedContext(
  db: Database,
  workspaceId: string,
  digests: string[],
): Promise<Set<string>> {
  const { digest } = attachedContexts;
  const attached = await db
    .selectDistinct({ digest })
    .from(attachedContexts)
    .where(and(eq(attachedContexts.workspaceId, workspaceId), among(digest, digests)));
  return new Set(attached.map((row) => row.digest));
}

export function storeHandoff(db: Database, row: HandoffRow): Statement[] {
  return [db.insert(handoffs).values(row)];
}

export function pageOfHandoffs(
  db: Database,
  requirementId: string,
  query: PageQuery,
): Promise<Page<HandoffRow>> {
  const where = eq(handoffs.requirementId, requirementId);
  return readPage(db, handoffs, { where, by: ["id"] }, query);
}
