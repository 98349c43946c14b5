import { Buffer } from "node:buffer";
import { createHmac, timingSafeEqual } from "node:crypto";

export function sameBytes(one: Uint8Array, other: Uint8Array): boolean {
  return one.length === other.length && timingSafeEqual(one, other);
}

/** Checks the hex HMAC-SHA256 of a body. The key is imported once, and used for every delivery. */
export function hexSignatures(
  secret: string,
): (signature: string | null | undefined, body: Uint8Array) => Promise<boolean> {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  let key: Awaited<ReturnType<typeof crypto.subtle.importKey>> | undefined;

  return async (signature, body) => {
    if (!signature || !/^[0-9a-f]{64}$/i.test(signature)) return false;
    key ??= await crypto.subtle.importKey("raw", Buffer.from(secret), algorithm, false, ["verify"]);
    const bytes = body as Uint8Array<ArrayBuffer>;
    return crypto.subtle.verify("HMAC", key, Buffer.from(signature, "hex"), bytes);
  };
}

/** Standard Webhooks: any one of the listed signatures of `id.timestamp.body` will do. */
export function hasStandardSignature(
  secret: string,
  header: (name: string) => string | null,
  body: Uint8Array,
): boolean {
  const prefix = "whsec_";
  const key = Buffer.from(secret.slice(prefix.length), "base64");
  if (!secret.startsWith(prefix) || key.length === 0) return false;

  const signed = `${header("webhook-id")}.${header("webhook-timestamp")}.`;
  const digest = createHmac("sha256", key).update(signed).update(body).digest("base64");
  const expected = Buffer.from(`v1,${digest}`);
  const given = header("webhook-signature")?.split(" ") ?? [];
  return given.some((signature) => sameBytes(Buffer.from(signature), expected));
}
