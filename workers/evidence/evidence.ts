import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { constats } from "../../adapters/records/constats/tables.ts";
import { readDossier } from "../../adapters/records/door/doors.ts";
import { evidencePieces } from "../../adapters/records/evidence/tables.ts";
import { readPage } from "../../adapters/records/paging.ts";
import { projectGrants } from "../../adapters/records/projects/tables.ts";
import { citedBlobs } from "../../adapters/records/verdicts/tables.ts";
import { mapPage, pageOf, pageQuery } from "../../core/api/page.ts";
import { isRefusal, notFound } from "../../core/api/refusal.ts";
import { evidence } from "../../core/evidence/evidence.ts";
import { authors, everyMember, principalOf } from "../../core/workspaces/access.ts";
import { operation, type Scope } from "../api/operation.ts";
import { reachWitnessed } from "../witness/reach.ts";
import { evidenceResponse } from "./content.ts";

export const listEvidence = operation({
  name: "listEvidence",
  method: "GET",
  path: "/requirements/{requirement}/evidence",
  summary: "List all that was observed of a requirement's attempts, newest first",
  access: authors,
  query: pageQuery,
  reply: pageOf(
    z.object({
      ...evidence.shape,
      attemptId: z.string(),
      stale: z.boolean().describe("A later push, attempt or CI run has replaced it."),
    }),
  ),
  async run(context) {
    const { db, params, query } = context;
    const found = await reachWitnessed(context, params.requirement);
    if (isRefusal(found)) return found;

    const where = eq(evidencePieces.requirementId, found.row.id);
    const page = await readPage(db, evidencePieces, { where, by: ["createdAt", "id"] }, query);
    const current = new Set((await readDossier(db, found.row.id))?.evidence.map(({ id }) => id));
    return mapPage(page, ({ piece, attemptId }) => ({
      ...piece,
      attemptId,
      stale: !current.has(piece.id),
    }));
  },
});

/** A reader gets a file only if a constat of a project granted to them cites it. */
async function visibleMediaType(
  { db, workspace, caller }: Scope,
  digest: string,
): Promise<string | undefined> {
  if (principalOf(caller) !== "reader") {
    const where = and(
      eq(evidencePieces.workspaceId, workspace.id),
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
    .where(and(eq(citedBlobs.workspaceId, workspace.id), eq(citedBlobs.digest, digest)))
    .limit(1)
    .get();
  return cited?.mediaType;
}

export const downloadEvidence = operation({
  name: "downloadEvidence",
  method: "GET",
  path: "/evidence/{digest}/content",
  summary: "Download a report or a picture, by its `blob.digest`",
  access: everyMember,
  download: "application/octet-stream",
  reply: z.custom<Response>(),
  async run(context) {
    const { digest } = context.params;
    const mediaType = await visibleMediaType(context, digest);
    if (!mediaType) return notFound("evidence", digest);
    return evidenceResponse(context.env, { workspaceId: context.workspace.id, digest, mediaType });
  },
});
