import * as z from "zod";

export const role = z.enum(["admin", "author", "reader"]);
export type Role = z.infer<typeof role>;

export const tokenKind = z.enum(["member", "runner", "reporter", "attempt"]);
export type TokenKind = z.infer<typeof tokenKind>;

/** How a person proved who they are. A bearer token is the weakest. */
export type SignIn = "token" | "link" | "github" | "passkey";

/** The person behind the deployment's admin token. */
export const operatorPersonId = "per_operator";

export interface MemberCaller {
  kind: "member";
  /** The member's id. */
  id: string;
  name: string;
  personId: string;
  role: Role;
  signIn: SignIn;
}

interface AgentCaller {
  kind: Exclude<TokenKind, "member">;
  /** The token's id. */
  id: string;
  name: string;
  /** The only project that the token reaches, or null for all of the workspace's. */
  projectId: string | null;
  attemptId: string | null;
}

export type Caller = MemberCaller | AgentCaller;

/** What an access rule names: a member's role, or an agent's kind of token. */
export type Principal = Role | AgentCaller["kind"];

export function principalOf(caller: Caller): Principal {
  return caller.kind === "member" ? caller.role : caller.kind;
}

export const admins = ["admin"] as const;
export const authors = ["admin", "author"] as const;
export const everyMember = ["admin", "author", "reader"] as const;

/** Who did something, as an immutable record names them: by id, so that erasure leaves it sound. */
export const actor = z.object({
  kind: z.enum([...tokenKind.options, "forge", "assay"]),
  id: z.string(),
});
export type Actor = z.infer<typeof actor>;

export function actorOf(caller: Caller): Actor {
  return { kind: caller.kind, id: caller.id };
}

/**
 * Whom a link, a passkey or a session signs in: one member of one workspace, or the operator under
 * one admin token. An admin vouches only for a seat, so what they issue reaches no other workspace,
 * and replacing the admin token ends everything that was got with the old one.
 */
export interface SeatHolder {
  workspaceId: string | null;
  memberId: string | null;
  adminTokenHash: string | null;
}
