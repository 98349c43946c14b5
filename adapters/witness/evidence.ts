import { and, eq, inArray, isNotNull, isNull, lt, type SQL } from "drizzle-orm";
import { type Caller, principalOf } from "../../core/platform/access.ts";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import { derivedId } from "../../core/platform/digest.ts";
import { witnessLimits } from "../../core/platform/limits.ts";
import { dayMs } from "../../core/platform/time.ts";
import type { Upload } from "../../core/witness/evidence/evidence.ts";
import {
  among,
  type Database,
  type Reading,
  read,
  reading,
  readPage,
  type Statement,
} from "../platform/database.ts";
import { projectGrants } from "../workspaces/tables.ts";
import { doors, evidencePieces, type UploadRow, uploads } from "./evidence-tables.ts";
import { citedBlobs, constats } from "./verdict-tables.ts";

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

/** A reader gets a file only if a constat of a project granted to them cites it. */
export async function visibleMediaType(
  db: Database,
  workspaceId: string,
  caller: Caller,
  digest: string,
): Promise<string | undefined> {
  if (principalOf(caller) !== "reader") {
    const where = and(
      eq(evidencePieces.workspaceId, workspaceId),
      eq(evidencePieces.blobDigest, digest),
    );
    return (await db.select().from(evidencePieces).where(where).limit(1).get())?.piece.blob
      ?.mediaType;
  }

  const granted = and(
    eq(projectGrants.projectId, constats.projectId),
    eq(projectGrants.memberId, caller.id),
    eq(projectGrants.standing, "reader"),
  );
  const cited = await db
    .select({ mediaType: citedBlobs.mediaType })
    .from(citedBlobs)
    .innerJoin(constats, eq(constats.verdictId, citedBlobs.verdictId))
    .innerJoin(projectGrants, granted)
    .where(and(eq(citedBlobs.workspaceId, workspaceId), eq(citedBlobs.digest, digest)))
    .limit(1)
    .get();
  return cited?.mediaType;
}

export function findCitedBlob(
  db: Database,
  verdictId: string,
  digest: string,
): Promise<typeof citedBlobs.$inferSelect | undefined> {
  const where = and(eq(citedBlobs.verdictId, verdictId), eq(citedBlobs.digest, digest));
  return db.select().from(citedBlobs).where(where).get();
}

export function pageOfEvidence(
  db: Database,
  requirementId: string,
  query: PageQuery,
): Promise<Page<typeof evidencePieces.$inferSelect>> {
  const where = eq(evidencePieces.requirementId, requirementId);
  return readPage(db, evidencePieces, { where, by: ["createdAt", "id"] }, query);
}

export interface CommitPlace {
  workspaceId: string;
  projectId: string;
  commitSha: string;
}

function at({ projectId, commitSha }: CommitPlace): SQL | undefined {
  return and(eq(uploads.projectId, projectId), eq(uploads.commitSha, commitSha));
}

export function uploadsReading(db: Database, place: CommitPlace): Reading<UploadRow[]> {
  return reading([db.select().from(uploads).where(at(place))], ([rows]) => rows);
}

export function listUploads(db: Database, place: CommitPlace): Promise<UploadRow[]> {
  return read(db, uploadsReading(db, place));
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
  return rows.map((row) => {
    const insert = db.insert(uploads).values(row);
    // The newest findings of a name count, even if they were sent once before.
    return row.upload.kind === "findings"
      ? insert.onConflictDoUpdate({ target: uploads.id, set: { createdAt: row.createdAt } })
      : insert.onConflictDoNothing();
  });
}

const prunedPerSweep = 1000;

export async function pruneUploads(db: Database, now: number): Promise<void> {
  const old = db
    .select({ id: uploads.id })
    .from(uploads)
    .where(lt(uploads.createdAt, now - witnessLimits.uploadDays * dayMs))
    .limit(prunedPerSweep);
  await db.delete(uploads).where(inArray(uploads.id, old));
}
