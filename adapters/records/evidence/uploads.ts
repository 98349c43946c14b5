import { and, eq, isNull, type SQL } from "drizzle-orm";
import { derivedId } from "../../../core/digests/digest.ts";
import type { Upload } from "../../../core/evidence/upload.ts";
import type { Database, Statement } from "../database.ts";
import { type UploadRow, uploads } from "./tables.ts";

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
