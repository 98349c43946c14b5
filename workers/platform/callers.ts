import type { Env } from "../../adapters/platform/bindings.ts";
import { openDatabase } from "../../adapters/platform/database.ts";
import type { Member } from "../../adapters/platform/tables.ts";
import {
  findMembership,
  findTokenByHash,
  isTokenKnown,
} from "../../adapters/platform/workspaces.ts";
import { type MemberCaller, operatorPersonId, type SignIn } from "../../core/platform/access.ts";
import { notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { sha256 } from "../../core/platform/digest.ts";
import type { Scope, Visit } from "./operation.ts";

const noToken = refuse("unauthenticated", "token_missing", "Send `Authorization: Bearer TOKEN`.");
const unknownToken = refuse("unauthenticated", "token_unknown", "This token is not known here.");

export function visitOf(env: Env, request: Request): Visit {
  const origin = env.ASSAY_PUBLIC_URL ?? new URL(request.url).origin;
  return { env, db: openDatabase(env), origin, now: Date.now() };
}

function bearerToken(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
}

export async function requireOperator(visit: Visit, request: Request): Promise<Refusal | null> {
  const token = bearerToken(request);
  if (!token) return noToken;

  const hash = sha256(token);
  if (hash === visit.env.ASSAY_ADMIN_TOKEN_HASH) return null;
  if (!(await isTokenKnown(visit.db, hash))) return unknownToken;
  return refuse("forbidden", "operator_only", "Only the deployment's admin token may do this.");
}

export function memberCaller({ id, name, personId, role }: Member, signIn: SignIn): MemberCaller {
  return { kind: "member", id, name, personId, role, signIn };
}

/** A person's scope in a workspace. One that they are not in reads as one that does not exist. */
async function personScope(
  visit: Visit,
  slug: string,
  personId: string,
  signIn: SignIn,
): Promise<Scope | Refusal> {
  const found = await findMembership(visit.db, slug, personId);
  if (!found) return notFound("workspace", slug);
  return { ...visit, workspace: found.workspaces, caller: memberCaller(found.members, signIn) };
}

/** Reads the token and its role afresh, so that revoking either takes effect at once. */
export async function tokenScope(
  visit: Visit,
  slug: string,
  request: Request,
): Promise<Scope | Refusal> {
  const secret = bearerToken(request);
  return secret ? scopeOfToken(visit, slug, secret) : noToken;
}

export async function scopeOfToken(
  visit: Visit,
  slug: string,
  secret: string,
): Promise<Scope | Refusal> {
  const hash = sha256(secret);
  if (hash === visit.env.ASSAY_ADMIN_TOKEN_HASH) {
    return personScope(visit, slug, operatorPersonId, "token");
  }

  const found = await findTokenByHash(visit.db, hash);
  if (!found) return unknownToken;

  const { tokens: token, workspaces: workspace, members: member } = found;
  if (token.revokedAt) return refuse("unauthenticated", "token_revoked", "This token was revoked.");
  if (token.expiresAt <= visit.now) {
    return refuse("unauthenticated", "token_expired", "This token has expired.");
  }
  if (workspace.slug !== slug || workspace.deletedAt) return notFound("workspace", slug);

  const { kind, id, name, projectId, attemptId } = token;
  if (kind !== "member") {
    return { ...visit, workspace, caller: { kind, id, name, projectId, attemptId } };
  }
  return member ? { ...visit, workspace, caller: memberCaller(member, "token") } : unknownToken;
}
