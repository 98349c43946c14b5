import { Buffer } from "node:buffer";
import { createHmac, createPrivateKey, createPublicKey } from "node:crypto";
import { eq } from "drizzle-orm";
import type { PublicKey } from "../../core/witness/constats/constat.ts";
import { keyIdOf, type Signer } from "../../core/witness/constats/dsse.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database, Statement } from "../platform/database.ts";
import { signingKeys } from "./verdict-tables.ts";

/** The PKCS #8 wrapping of an Ed25519 seed (RFC 8410). */
const seedPrefix = Buffer.from("302e020100300506032b657004220420", "hex");

export interface ListedKey extends PublicKey {
  kid: string;
  alg: "EdDSA";
  use: "sig";
  /** Only one key signs. The others stay, so that what they signed still verifies. */
  current: boolean;
}

interface Keyring {
  signer: Signer;
  keys: ListedKey[];
  /** Records the signing key's public half, for the batch of whatever it signs. */
  keep(retiredAt?: number): Statement[];
}

/**
 * A workspace's signing key is derived from the deployment's secret, so it exists before its first
 * use, and neither a database backup nor an export holds anything that can sign.
 */
export async function openKeyring(env: Env, db: Database, workspaceId: string): Promise<Keyring> {
  const stored = await db
    .select()
    .from(signingKeys)
    .where(eq(signingKeys.workspaceId, workspaceId));
  const generation = Math.max(0, ...stored.map((key) => key.generation + (key.retiredAt ? 1 : 0)));

  const seed = createHmac("sha256", Buffer.from(env.ASSAY_SECRET_KEY, "hex"))
    .update(`constat signing key/${workspaceId}/${generation}`)
    .digest();
  const privateKey = createPrivateKey({
    key: Buffer.concat([seedPrefix, seed]),
    format: "der",
    type: "pkcs8",
  });
  const { x = "" } = createPublicKey(privateKey).export({ format: "jwk" });

  const listed = (point: string): ListedKey => {
    const key = { kty: "OKP", crv: "Ed25519", x: point } as const;
    return { ...key, kid: keyIdOf(key), alg: "EdDSA", use: "sig", current: point === x };
  };
  const { kid: keyId } = listed(x);
  const row = { workspaceId, keyId, generation, x };
  const target = [signingKeys.workspaceId, signingKeys.keyId];

  return {
    signer: { keyId, privateKey },
    keys: [...new Set([x, ...stored.map((key) => key.x)])].map(listed),
    keep(retiredAt) {
      const insert = db.insert(signingKeys).values({ ...row, retiredAt });
      return [
        retiredAt
          ? insert.onConflictDoUpdate({ target, set: { retiredAt } })
          : insert.onConflictDoNothing(),
      ];
    },
  };
}
