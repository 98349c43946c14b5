import { and, eq, isNotNull, isNull, type SQL } from "drizzle-orm";
import { derivedId } from "../../core/platform/digest.ts";
import type { Upload } from "../../core/witness/evidence/upload.ts";
import { among, type Database, type Statement } from "../platform/database.ts";
import { doors, evidencePieces, type UploadRow, uploads } from "./evidence-tables.ts";
import { citedBlobs } from "./verdict-tables.ts";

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

export interface CommitPlace {
  workspaceId: string;
  projectId: string;
  commitSha: string;
}

function at({ projectId, commitSha }: CommitPlace): SQL | undefined {
  return and(eq(uploads.projectId, projectId), eq(uploads.commitSha, commitSha));
}

export function listUploads(db: Database, place: CommitPlace): Promise<UploadRow[]> {
  return db.select().from(uploads).where(at(place));
}

export async function countPushedUploads(db: Database, place: CommitPlace): Promise<number> {
  return db.$count(uploads, and(at(place), isNull(uploads.artifactId)));
}

export function uploadRow(
  place: CommitPlace,
  artifactId: string | null,
  upload: Upload,
  now: number,
): UploadRow {
  const { workspaceId, projectId, commitSha } = place;
  const { series, round, detail, recordedFor, blob } = upload;
  const id = derivedId(
    "upl",
    projectId,
    commitSha,
    artifactId,
    series,
    round,
    recordedFor,
    blob?.digest ?? detail,
  );
  return { id, workspaceId, projectId, commitSha, artifactId, upload, createdAt: now };
}

export function storeUploads(db: Database, rows: UploadRow[]): Statement[] {
  return rows.map((row) => db.insert(uploads).values(row).onConflictDoNothing());
}
