import { eq } from "drizzle-orm";
import type { Env } from "../../platform/bindings.ts";
import { newId } from "../../platform/ids.ts";
import type { Database, Statement } from "../database.ts";
import { auditEvents, type Workspace, workspaces } from "./tables.ts";

/** For an id taken from a stored row, whose workspace must therefore exist. */
export async function loadWorkspace(db: Database, id: string): Promise<Workspace> {
  const workspace = await db.select().from(workspaces).where(eq(workspaces.id, id)).get();
  if (!workspace) throw new Error(`workspace ${id} is gone`);
  return workspace;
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
