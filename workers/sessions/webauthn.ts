import { Buffer } from "node:buffer";
import { eq } from "drizzle-orm";
import { type Passkey, passkeys } from "../../adapters/records/sessions/tables.ts";
import { type Refusal, refuse } from "../../core/api/refusal.ts";
import type { PasskeyAssertion } from "../../core/sessions/passkey.ts";
import type { Visit } from "../api/operation.ts";

/** Loaded on first use: its certificate parsers would add to every start of the worker. */
export const loadWebAuthn = () => import("@simplewebauthn/server");

export function relyingParty({ origin }: Visit): string {
  return new URL(origin).hostname;
}

export const passkeyRefused = refuse(
  "forbidden",
  "passkey_refused",
  "The passkey's answer did not check out. Try again.",
);

/** Checks a signature over the challenge, made with a fingerprint, face or PIN at our origin. */
export async function checkAssertion(
  visit: Visit,
  passkey: Passkey,
  assertion: PasskeyAssertion,
  expectedChallenge: string | ((challenge: string) => Promise<boolean>),
): Promise<Refusal | null> {
  const { verifyAuthenticationResponse } = await loadWebAuthn();
  const checked = await verifyAuthenticationResponse({
    response: { ...assertion, clientExtensionResults: {} },
    expectedChallenge,
    expectedOrigin: visit.origin,
    expectedRPID: relyingParty(visit),
    credential: { ...passkey, publicKey: Buffer.from(passkey.publicKey, "base64url") },
    requireUserVerification: true,
  }).catch(() => undefined);
  if (!checked?.verified) return passkeyRefused;

  const used = { counter: checked.authenticationInfo.newCounter, usedAt: visit.now };
  await visit.db.update(passkeys).set(used).where(eq(passkeys.id, passkey.id));
  return null;
}
