import * as z from "zod";
import type { Env } from "../../adapters/platform/bindings.ts";
import { getBlob } from "../../adapters/platform/blobs.ts";
import { readDossier } from "../../adapters/witness/doors.ts";
import { pageOfEvidence, visibleMediaType } from "../../adapters/witness/evidence.ts";
import { authors, everyMember } from "../../core/platform/access.ts";
import { notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../core/platform/api/shapes.ts";
import { evidence } from "../../core/witness/evidence/evidence.ts";
import { operation } from "../platform/operation.ts";
import { reachWitnessed } from "./reach.ts";

/** The bytes are the repository's, so a browser is told to run nothing and to guess nothing. */
export async function evidenceResponse(
  env: Env,
  { workspaceId, digest, mediaType }: { workspaceId: string; digest: string; mediaType: string },
): Promise<Response | Refusal> {
  const stored = await getBlob(env, { workspaceId, shelf: "evidence", digest });
  if (!stored)
    return refuse(
      "gone",
      "evidence_expired",
      "No verdict cites this file, and retention has removed it.",
    );

  const picture = mediaType.startsWith("image/");
  const headers = {
    "content-type": picture ? mediaType : "application/octet-stream",
    "content-disposition": picture ? "inline" : `attachment; filename="${digest.slice(0, 12)}.txt"`,
    "content-security-policy": "sandbox; default-src 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  };
  return new Response(stored.body, { headers });
}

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
  reach: (context) => reachWitnessed(context, context.params.requirement),
  async run({ db, query }, found) {
    const page = await pageOfEvidence(db, found.row.id, query);
    const current = new Set((await readDossier(db, found.row.id))?.evidence.map(({ id }) => id));
    return mapPage(page, ({ piece, attemptId }) => ({
      ...piece,
      attemptId,
      stale: !current.has(piece.id),
    }));
  },
});

export const downloadEvidence = operation({
  name: "downloadEvidence",
  method: "GET",
  path: "/evidence/{digest}/content",
  summary: "Download a report or a picture, by its `blob.digest`",
  access: everyMember,
  download: ["application/octet-stream", "image/*"],
  reply: z.custom<Response>(),
  async run(context) {
    const { digest } = context.params;
    const mediaType = await visibleMediaType(
      context.db,
      context.workspace.id,
      context.caller,
      digest,
    );
    if (!mediaType) return notFound("evidence", digest);
    return evidenceResponse(context.env, { workspaceId: context.workspace.id, digest, mediaType });
  },
});
