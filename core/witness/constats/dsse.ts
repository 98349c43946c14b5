import { Buffer } from "node:buffer";
import { createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { canonicalJson, sha256 } from "../../platform/digest.ts";
import type { DsseEnvelope, PublicKey } from "./constat.ts";

const payloadType = "application/vnd.in-toto+json";

export interface Signer {
  keyId: string;
  privateKey: KeyObject;
}

/** DSSE's pre-authentication encoding: what a signature is really over. */
function signedBytes(type: string, payload: Uint8Array): Uint8Array {
  const preamble = `DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `;
  return Buffer.concat([Buffer.from(preamble), payload]);
}

/** The JWK thumbprint of RFC 7638. */
export function keyIdOf({ crv, kty, x }: PublicKey): string {
  return Buffer.from(sha256(canonicalJson({ crv, kty, x })), "hex").toString("base64url");
}

export function sealEnvelope(
  statement: unknown,
  { keyId, privateKey }: Signer,
): { envelope: DsseEnvelope; digest: string } {
  const payload = Buffer.from(canonicalJson(statement));
  const sig = Buffer.from(sign(null, signedBytes(payloadType, payload), privateKey));
  const signatures = [{ keyid: keyId, sig: sig.toString("base64") }];
  const envelope = { payloadType, payload: payload.toString("base64"), signatures };
  return { envelope, digest: sha256(payload) };
}

/** Node skips stray characters and spare bits, which would let a changed byte pass unseen. */
function decodeExactly(text: string): Buffer | null {
  const bytes = Buffer.from(text, "base64");
  return bytes.toString("base64") === text ? bytes : null;
}

interface Opened {
  payload: string;
  digest: string;
  keyId: string;
}

/** The payload, if one of these keys signed it. */
export function openEnvelope(
  envelope: DsseEnvelope,
  keys: PublicKey[],
): Opened | { problem: string } {
  const payload = decodeExactly(envelope.payload);
  if (!payload) return { problem: "its payload is not valid base64" };
  if (envelope.payloadType !== payloadType) return { problem: "it holds no in-toto statement" };

  const signed = signedBytes(envelope.payloadType, payload);
  let keyKnown = false;
  for (const { keyid, sig } of envelope.signatures) {
    const signature = decodeExactly(sig);
    for (const { kty, crv, x } of keys) {
      const keyId = keyIdOf({ kty, crv, x });
      if (keyid !== undefined && keyid !== keyId) continue;
      keyKnown = true;

      const key = createPublicKey({ format: "jwk", key: { kty, crv, x } });
      if (signature && verify(null, signed, key, signature)) {
        return { payload: payload.toString(), digest: sha256(payload), keyId };
      }
    }
  }
  if (keyKnown) return { problem: "its signature does not match its content" };
  return { problem: "none of the given keys signed it" };
}
