import { and, desc, eq, isNull, lt, type SQL, sql } from "drizzle-orm";
import { type Page, type PageQuery, writeCursor } from "../../core/platform/api/shapes.ts";
import { sha256 } from "../../core/platform/digest.ts";
import type { ConstatView } from "../../core/witness/constats/constat.ts";
import type { Link } from "../../core/witness/constats/statement.ts";
import type { Dossier } from "../../core/witness/door/door.ts";
import { verdicts } from "../ledger/outcome-tables.ts";
import { type Database, readPage, type Statement } from "../platform/database.ts";
import { workspaces } from "../platform/tables.ts";
import { type ConstatRow, constatLinks, constats, type LinkRow } from "./verdict-tables.ts";
import { loadDisclosures } from "./verdicts.ts";

export function findConstat(
  db: Database,
  projectId: string,
  number: number,
): Promise<ConstatRow | undefined> {
  const where = and(eq(constats.projectId, projectId), eq(constats.number, number));
  return db.select().from(constats).where(where).get();
}

export function newestConstat(db: Database, projectId: string): Promise<Link | undefined> {
  return db
    .select({ number: constats.number, digest: constats.digest })
    .from(constats)
    .where(eq(constats.projectId, projectId))
    .orderBy(desc(constats.number))
    .limit(1)
    .get();
}

export async function viewConstat(db: Database, row: ConstatRow): Promise<ConstatView> {
  const { number, digest, envelope } = row;
  return {
    number,
    digest,
    envelope,
    disclosures: await loadDisclosures(db, row.workspaceId, row.disclosable),
  };
}

interface ListedConstat
  extends Link,
    Pick<ConstatRow, "requirementId" | "reference" | "title" | "createdAt"> {
  commit: string | null;
  claims: Dossier["claims"];
}

/** Newest first. Numbers have no gaps, so the list ends at 1. */
export async function pageOfConstats(
  db: Database,
  projectId: string,
  { cursor, limit }: PageQuery,
): Promise<Page<ListedConstat>> {
  const { number, digest, requirementId, reference, title, commitSha, createdAt } = constats;
  const claims = sql`${verdicts.dossier} -> 'claims'`.mapWith(JSON.parse);
  const data = await db
    .select({
      number,
      digest,
      requirementId,
      reference,
      title,
      commit: commitSha,
      createdAt,
      claims,
    })
    .from(constats)
    .innerJoin(verdicts, eq(verdicts.id, constats.verdictId))
    .where(and(eq(constats.projectId, projectId), cursor && lt(number, Number(cursor[0]) || 0)))
    .orderBy(desc(number))
    .limit(limit);
  const last = data.at(-1)?.number ?? 1;
  return { data, next: last > 1 ? writeCursor([last]) : null };
}

export function storeLink(db: Database, link: LinkRow): Statement[] {
  return [db.insert(constatLinks).values(link)];
}

export function pageOfLinks(
  db: Database,
  constatId: string,
  query: PageQuery,
): Promise<Page<LinkRow>> {
  const where = eq(constatLinks.constatId, constatId);
  return readPage(db, constatLinks, { where, by: ["id"] }, query);
}

function isLink(constatId: string, id: string): SQL | undefined {
  return and(eq(constatLinks.id, id), eq(constatLinks.constatId, constatId));
}

export function findLink(
  db: Database,
  constatId: string,
  id: string,
): Promise<LinkRow | undefined> {
  return db.select().from(constatLinks).where(isLink(constatId, id)).get();
}

export function revokeLink(db: Database, { constatId, id }: LinkRow, now: number): Statement[] {
  return [db.update(constatLinks).set({ revokedAt: now }).where(isLink(constatId, id))];
}

interface LinkedConstat {
  row: ConstatRow;
  workspaceName: string;
}

/** The constat that a link shows, while the link holds. */
export async function findLinkedConstat(
  db: Database,
  secret: string,
  now: number,
): Promise<LinkedConstat | undefined> {
  const found = await db
    .select({ row: constats, workspaceName: workspaces.name, expiresAt: constatLinks.expiresAt })
    .from(constatLinks)
    .innerJoin(constats, eq(constats.id, constatLinks.constatId))
    .innerJoin(
      workspaces,
      and(eq(workspaces.id, constats.workspaceId), isNull(workspaces.deletedAt)),
    )
    .where(and(eq(constatLinks.hash, sha256(secret)), isNull(constatLinks.revokedAt)))
    .get();
  return (found?.expiresAt ?? Infinity) > now ? found : undefined;
}
