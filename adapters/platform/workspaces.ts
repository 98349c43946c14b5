import { and, eq, isNull } from "drizzle-orm";
import { sha256 } from "../../core/platform/digest.ts";
import type { Env } from "./bindings.ts";
import { type Database, type Reading, read, reading, type Statement } from "./database.ts";
import { newId, newSecret } from "./ids.ts";
import {
  auditEvents,
  type Member,
  members,
  type Token,
  tokens,
  type Workspace,
  workspaces,
} from "./tables.ts";

/** For an id taken from a stored row, whose workspace must therefore exist. */
export function workspaceReading(db: Database, id: string): Reading<Workspace> {
  return reading([db.select().from(workspaces).where(eq(workspaces.id, id))], ([[workspace]]) => {
    if (!workspace) throw new Error(`workspace ${id} is gone`);
    return workspace;
  });
}

export function loadWorkspace(db: Database, id: string): Promise<Workspace> {
  return read(db, workspaceReading(db, id));
}

/** The address of a console page, such as `/reviews/ID`. */
export function consoleUrl(env: Env, workspace: Workspace, path: string): string {
  return `${env.ASSAY_PUBLIC_URL ?? workspace.origin}/w/${workspace.slug}${path}`;
}

export function storeAuditEvent(
  db: Database,
  event: Omit<typeof auditEvents.$inferInsert, "id">,
): Statement {
  return db.insert(auditEvents).values({ ...event, id: newId("aud") });
}

type TokenOrder = Pick<Token, "workspaceId" | "kind" | "name" | "createdAt" | "expiresAt"> &
  Partial<Pick<Token, "memberId" | "projectId" | "attemptId">>;

/** A new token's secret, to be shown once, and the row that stores only its hash. */
export function mintToken(order: TokenOrder): { secret: string; row: Token } {
  const secret = newSecret(order.kind);
  const unset = { memberId: null, projectId: null, attemptId: null, revokedAt: null };
  return { secret, row: { ...unset, ...order, id: newId("tok"), hash: sha256(secret) } };
}

export function storeToken(db: Database, row: Token): Statement[] {
  return [db.insert(tokens).values(row)];
}

export function findMembership(
  db: Database,
  slug: string,
  personId: string,
): Promise<{ workspaces: Workspace; members: Member } | undefined> {
  return db
    .select()
    .from(workspaces)
    .innerJoin(members, and(eq(members.workspaceId, workspaces.id), eq(members.personId, personId)))
    .where(and(eq(workspaces.slug, slug), isNull(workspaces.deletedAt)))
    .get();
}

export function findTokenByHash(
  db: Database,
  hash: string,
): Promise<{ tokens: Token; workspaces: Workspace; members: Member | null } | undefined> {
  return db
    .select()
    .from(tokens)
    .innerJoin(workspaces, eq(workspaces.id, tokens.workspaceId))
    .leftJoin(members, eq(members.id, tokens.memberId))
    .where(eq(tokens.hash, hash))
    .get();
}

export async function isTokenKnown(db: Database, hash: string): Promise<boolean> {
  return (await db.$count(tokens, eq(tokens.hash, hash))) > 0;
}

export function consoleUrlOf(
  publicUrl: string | undefined,
  workspace: { origin: string; slug: string },
): string {
  return `${publicUrl ?? workspace.origin}/w/${workspace.slug}`;
}
