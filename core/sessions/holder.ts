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
