import * as z from "zod";

/**
 * Whom a link, a passkey or a session signs in: one member of one workspace, or the operator under
 * one admin token. An admin vouches only for a seat, so what they issue reaches no other workspace,
 * and replacing the admin token ends everything that was got with the old one.
 */
export interface Holder {
  workspaceId: string | null;
  memberId: string | null;
  adminTokenHash: string | null;
}

export function seatHolder(workspaceId: string, memberId: string): Holder {
  return { workspaceId, memberId, adminTokenHash: null };
}

export function operatorHolder(adminTokenHash: string): Holder {
  return { workspaceId: null, memberId: null, adminTokenHash };
}

export function holderOf({ workspaceId, memberId, adminTokenHash }: Holder): Holder {
  return { workspaceId, memberId, adminTokenHash };
}

export function stillHolds(holder: Holder, adminTokenHash: string): boolean {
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
