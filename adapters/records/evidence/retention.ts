import { and, eq, isNotNull } from "drizzle-orm";
import { among, type Database } from "../database.ts";
import { doors } from "../door/tables.ts";
import { citedBlobs } from "../verdicts/tables.ts";
import { evidencePieces } from "./tables.ts";

/** Which of these blobs of the `evidence` shelf must stay: a verdict cites it, or a door is open on it. */
export async function sparedEvidence(
  db: Database,
  workspaceId: string,
  digests: string[],
): Promise<Set<string>> {
  const [cited, atDoors] = await db.batch([
    db
      .selectDistinct({ digest: citedBlobs.digest })
      .from(citedBlobs)
      .where(and(eq(citedBlobs.workspaceId, workspaceId), among(citedBlobs.digest, digests))),
    db
      .selectDistinct({ digest: evidencePieces.blobDigest })
      .from(evidencePieces)
      .innerJoin(
        doors,
        and(eq(doors.requirementId, evidencePieces.requirementId), isNotNull(doors.openedAt)),
      )
      .where(
        and(eq(evidencePieces.workspaceId, workspaceId), among(evidencePieces.blobDigest, digests)),
      ),
  ]);
  return new Set([...cited, ...atDoors].flatMap(({ digest }) => digest ?? []));
}
