import { randomBytes } from "node:crypto";
import { sha256 } from "../../core/digests/digest.ts";
import { consoleLimits } from "../../core/limits/console.ts";
import type { Runtime } from "../server/runtime.ts";

/** Written straight to the records: after the first start, this process has no admin token. */
export async function storeSignInLink(
  { miniflare }: Runtime,
  origin: string,
  adminTokenHash: string,
): Promise<string> {
  const secret = `assay_link_${randomBytes(24).toString("hex")}`;
  const expiresAt = Date.now() + consoleLimits.operatorLinkHours * 3_600_000;
  const db = await miniflare.getD1Database("RECORDS");
  await db
    .prepare("INSERT INTO sign_in_links (hash, admin_token_hash, expires_at) VALUES (?, ?, ?)")
    .bind(sha256(secret), adminTokenHash, expiresAt)
    .run();
  return `${origin}/join/${secret}`;
}
