import { Buffer } from "node:buffer";
import { CompactEncrypt, compactDecrypt } from "jose";
import type { Env } from "./bindings.ts";

type Keyed = Pick<Env, "ASSAY_SECRET_KEY">;

function keyOf(env: Keyed): Uint8Array {
  return Buffer.from(env.ASSAY_SECRET_KEY, "hex");
}

/** Encrypts a credential for storage, as a JWE under the deployment's key. */
export function encrypt(env: Keyed, text: string): Promise<string> {
  return new CompactEncrypt(new TextEncoder().encode(text))
    .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
    .encrypt(keyOf(env));
}

export async function decrypt(env: Keyed, encrypted: string): Promise<string> {
  const { plaintext } = await compactDecrypt(encrypted, keyOf(env));
  return new TextDecoder().decode(plaintext);
}
