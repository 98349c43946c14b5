import { getBlob } from "../../adapters/blobs/blobs.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { type Refusal, refuse } from "../../core/api/refusal.ts";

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
