import * as z from "zod";
import type { SeatHolder } from "../platform/access.ts";

export function seatHolder(workspaceId: string, memberId: string): SeatHolder {
  return { workspaceId, memberId, adminTokenHash: null };
}

export function operatorHolder(adminTokenHash: string): SeatHolder {
  return { workspaceId: null, memberId: null, adminTokenHash };
}

export function holderOf({ workspaceId, memberId, adminTokenHash }: SeatHolder): SeatHolder {
  return { workspaceId, memberId, adminTokenHash };
}

export function stillHolds(holder: SeatHolder, adminTokenHash: string): boolean {
  return holder.memberId !== null || holder.adminTokenHash === adminTokenHash;
}

/** A path on this site to go to after signing in. Anything else leads home. */
export function safeDestination(path: string | undefined): string {
  return path && /^\/w\/[!-~]*$/.test(path) ? path : "/";
}

const bytes = z.base64url().max(16_384);

const credential = z.object({ id: bytes, rawId: bytes, type: z.literal("public-key") });

/** What a browser returns from `navigator.credentials.get`, as JSON. */
export const passkeyAssertion = credential.extend({
  response: z.object({ authenticatorData: bytes, clientDataJSON: bytes, signature: bytes }),
});
export type PasskeyAssertion = z.infer<typeof passkeyAssertion>;

/** What a browser returns from `navigator.credentials.create`, as JSON. */
export const passkeyAttestation = credential.extend({
  response: z.object({ attestationObject: bytes, clientDataJSON: bytes }),
});
export type PasskeyAttestation = z.infer<typeof passkeyAttestation>;

/** All that is needed to check a confirmation later, in base64url. The key is in COSE form. */
export interface PasskeyProof {
  credentialId: string;
  publicKey: string;
  authenticatorData: string;
  clientDataJson: string;
  signature: string;
}
