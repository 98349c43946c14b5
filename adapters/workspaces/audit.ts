import { and, desc, eq, sql } from "drizzle-orm";
import { among, type Database } from "../platform/database.ts";
import { auditEvents, tokens } from "../platform/tables.ts";
import { formerMembers, projects } from "./tables.ts";

type AuditEvent = typeof auditEvents.$inferSelect;

const { data, subject } = auditEvents;

/** The unary plus keeps SQLite off the index that gives this order by reading the whole log. */
const inOrder = sql`+${auditEvents.id}`;

/** What each id is called now or, once it is gone, was last called in the log. */
export async function namesInAudit(
  db: Database,
  workspaceId: string,
  ids: string[],
): Promise<Map<string, string>> {
  const name = sql<string | null>`coalesce(
    ${data} ->> 'slug', ${data} ->> 'name', ${data} ->> 'label', ${data} ->> 'host', ${data} ->> 'apiUrl')`;
  const found = await Promise.all([
    db
      .select({ id: subject, name })
      .from(auditEvents)
      .where(and(eq(auditEvents.workspaceId, workspaceId), among(subject, ids)))
      .orderBy(inOrder),
    db
      .select({ id: projects.id, name: projects.slug })
      .from(projects)
      .where(and(eq(projects.workspaceId, workspaceId), among(projects.id, ids))),
    db
      .select({ id: tokens.id, name: tokens.name })
      .from(tokens)
      .where(and(sql`+${tokens.workspaceId} = ${workspaceId}`, among(tokens.id, ids))),
    db
      .select({ id: formerMembers.id, name: formerMembers.name })
      .from(formerMembers)
      .where(and(eq(formerMembers.workspaceId, workspaceId), among(formerMembers.id, ids))),
  ]);
  return new Map(found.flat().flatMap(({ id, name }) => (name ? [[id, name]] : [])));
}

const madeShown = 200;

/** The latest tokens and invitations that were made for a member, newest first. */
export function madeFor(
  db: Database,
  workspaceId: string,
  memberId: string,
): Promise<AuditEvent[]> {
  const theirs = sql`${subject} in (
    select ${memberId} union all select ${tokens.id} from ${tokens} where ${eq(tokens.memberId, memberId)})`;
  const made = among(auditEvents.name, ["token.issued", "member.invited"]);
  return db
    .select()
    .from(auditEvents)
    .where(and(eq(auditEvents.workspaceId, workspaceId), theirs, made))
    .orderBy(desc(inOrder))
    .limit(madeShown);
}
